import { commitCycleMs, hasMembers } from "@/lib/estate/activity";
import { largerKnown } from "@/lib/estate/numbers";
import { mayBeMarker, pairsOf, readableLag, waitedSeconds } from "@/lib/estate/pairs";
import type { Estate, Pipeline } from "@/lib/model/estate";
import type { Claim, Fix } from "@/lib/model/finding";
import { formatDuration, formatList } from "@/lib/model/format";
import { formatLag, lagUnit } from "@/lib/model/lag";
import { SECOND_MS } from "@/lib/model/units";
import { cannotTell, found, HEALTHY, type Rule } from "../rule";
import { byLag, isLevelByItsOwnAccount, MOST_LISTED, mayBeResting, staleSeverity } from "./consumer";

interface Stall {
  name: string;
  topicId: string;
  offset: bigint;
  lag: number;
  forMs: number;
}

/** How long a position may stand still: a few commit cycles at least, and two rests for a scheduled group. */
function allowedMs(pipeline: Pipeline, stalledAfterMs: number): number {
  const rests = pipeline.cadence === "scheduled" ? pipeline.activity.restsMs : [];
  if (pipeline.cadence === "scheduled" && rests.length === 0) return Infinity;
  const cycles = pipeline.job ? 3 : 2;
  return Math.max(stalledAfterMs, cycles * commitCycleMs(pipeline), ...rests.map((ms) => 2 * ms));
}

function findStalls(
  pipeline: Pipeline,
  estate: Estate,
  limitMs: number,
): { stalls: Stall[]; possibleMarkers: number; partitions: number } {
  const stalls: Stall[] = [];
  let [possibleMarkers, partitions] = [0, 0];
  for (const { cluster, topic, firstPair, givenUp } of pairsOf(pipeline, estate)) {
    if (givenUp) continue;
    const { broker, trackers, observedAtMs } = cluster;
    partitions += topic.partitions;
    for (let partition = 0; partition < topic.partitions; partition++) {
      const pair = firstPair + partition;
      const seenWaitingMs = observedAtMs - trackers.waitingSinceAtMs[pair];
      if (Number.isNaN(seenWaitingMs)) continue;
      const stillMs = largerKnown(seenWaitingMs, observedAtMs - trackers.movedAtMs[pair]);
      if (stillMs < limitMs) continue;
      const forMs = Math.min(stillMs, largerKnown(seenWaitingMs, waitedSeconds(cluster, pair) * SECOND_MS));
      if (forMs < limitMs) continue;
      const lag = readableLag(cluster, pair);
      if (lag > 0)
        stalls.push({
          name: `${topic.name}/${partition}`,
          topicId: topic.id,
          offset: broker.committed[pair],
          lag,
          forMs,
        });
      else if (mayBeMarker(cluster, pair)) possibleMarkers++;
    }
  }
  return { stalls: stalls.sort((a, b) => b.forMs - a.forMs), possibleMarkers, partitions };
}

function fixFor(pipeline: Pipeline, first: Stall, some: boolean): Fix {
  if (typeof pipeline.job?.checkpointing === "object")
    return { now: "A job commits when a checkpoint completes. Look at its checkpoints and its latest exception." };
  if (pipeline.cadence === "scheduled") return { now: "Check why its scheduler has not started it." };
  if (!hasMembers(pipeline)) {
    return {
      now: "Start the consumer, and look in its log for why it stopped.",
      later: `${mayBeResting(pipeline) ? "If it runs on a schedule, do nothing: its next run shows us that. " : ""}If it was stopped for good, delete the group or set its \`cadence\` to \`retired\`.`,
    };
  }
  return {
    now:
      some && lagUnit(pipeline) === "offset"
        ? `Look in the consumer's log for the record at offset ${first.offset} of ${first.name}, which it may be retrying for ever.`
        : "Look in the consumers' logs for a blocked call, a record that is retried for ever, or members that keep leaving.",
    risk: "Moving the offset past a bad record loses that record; send it to a dead-letter topic first.",
  };
}

function circumstances(pipeline: Pipeline): string {
  if (pipeline.job) return "";
  if (pipeline.cadence === "scheduled") return " It has missed a run.";
  if (hasMembers(pipeline)) return " Its members are still connected.";
  if (!mayBeResting(pipeline)) return " No consumer is connected.";
  return " No consumer is connected; we have seen too little of it to rule out that it runs on a schedule.";
}

function describe(pipeline: Pipeline, stalls: Stall[], partitions: number): Claim {
  const { name, observedAtMs } = pipeline;
  const [first] = stalls;
  const lag = stalls.reduce((sum, stall) => sum + stall.lag, 0);
  const names = stalls.map((stall) => stall.name);
  const some = stalls.length < partitions;
  return {
    subject: name,
    severity: staleSeverity(pipeline),
    sinceAtMs: observedAtMs - first.forMs,
    summary: `${name} has committed nothing ${some ? `on ${formatList(names)} ` : ""}for ${formatDuration(first.forMs)}, with ${formatLag(lag, pipeline)} waiting.${circumstances(pipeline)}`,
    fix: fixFor(pipeline, first, some),
    topicId: stalls.every(({ topicId }) => topicId === first.topicId) ? first.topicId : undefined,
    magnitude: stalls.length,
    impact: some ? undefined : { yieldsNothing: true },
    evidence: {
      partitions: names.slice(0, MOST_LISTED),
      stalledPartitions: stalls.length,
      lag,
      offset: lagUnit(pipeline) === "offset" ? String(first.offset) : null,
    },
  };
}

export const consumerStalled: Rule = {
  id: "consumer-stalled",
  title: "Consumer stalled",
  pipeline: (pipeline, { estate, thresholds, isOpen }) =>
    byLag(pipeline, estate, (lag) => {
      if (lag.lag === 0 || pipeline.activity.movedAtMs === undefined || isLevelByItsOwnAccount(pipeline))
        return HEALTHY;
      const { stalls, possibleMarkers, partitions } = findStalls(
        pipeline,
        estate,
        allowedMs(pipeline, thresholds.stalledAfterMs),
      );
      if (stalls.length > 0) return found(describe(pipeline, stalls, partitions));
      if (possibleMarkers === 0 || isOpen(pipeline.name)) return HEALTHY;
      return cannotTell(
        "to see its last unread offset, which is possibly a transaction marker: set `readRecords` on its Kafka source",
      );
    }),
};
