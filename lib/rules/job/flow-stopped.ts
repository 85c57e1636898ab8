import { releaseDueMs } from "@/lib/forecast/idleness";
import type { Claim } from "@/lib/model/finding";
import { formatClock, formatCount, formatDuration, formatList, formatRate } from "@/lib/model/format";
import type { Flow } from "@/lib/model/job-tracker";
import { HOUR_MS, MINUTE_MS, WEEK_MS } from "@/lib/model/units";
import { cannotTell, found, HEALTHY, type PipelineContext } from "../rule";
import { isWatermarkHeld } from "./growth";
import { type JobPipeline, jobRule, MARKERS_PER_PARTITION, needsMetrics } from "./job-rule";

/** A flow is steady once it has been seen for this long, at this rate or more. */
const STEADY_FOR_MS = 10 * MINUTE_MS;
const STEADY_PER_SECOND = 1;
/** A lull comes on slowly. A flow that had already sunk below this share of its usual rate did not break off. */
const FADED_SHARE = 0.25;

const silentMs = (flow: Flow): number => flow.atMs - (flow.movedAtMs ?? flow.firstSeenAtMs);

/** Whether a flow that was steady for the `seenMs` that we saw it has stopped for longer than it ever rests. */
function brokeOff(flow: Flow, seenMs: number, leastSilenceMs: number): boolean {
  if (silentMs(flow) < Math.max(leastSilenceMs, 2 * (flow.longestRest?.value ?? 0))) return false;
  const { usualPerSecond = 0, latePerSecond = 0 } = flow;
  return (
    seenMs >= STEADY_FOR_MS && usualPerSecond >= STEADY_PER_SECOND && latePerSecond >= FADED_SHARE * usualPerSecond
  );
}

function evidenceOf(flow: Flow): Pick<Claim, "evidence" | "sinceAtMs"> {
  return {
    evidence: {
      silentMs: silentMs(flow),
      usualPerSecond: flow.usualPerSecond ?? null,
      longestRestMs: flow.longestRest?.value ?? null,
    },
    sinceAtMs: flow.movedAtMs ?? flow.firstSeenAtMs,
  };
}

function inputClaim(
  { name, job, inputs, group }: JobPipeline,
  read: Flow,
  { thresholds }: PipelineContext,
): Claim | undefined {
  if (silentMs(read) < thresholds.stalledAfterMs) return undefined;
  const waiting = Math.max(
    job.pendingRecords ?? 0,
    inputs.reduce((sum, { unread = 0 }) => sum + unread, 0),
  );
  if (waiting > MARKERS_PER_PARTITION * inputs.length) {
    // Where the job's group is known, consumer-stalled says this with more to go on.
    if (group) return undefined;
    return {
      ...evidenceOf(read),
      subject: "input",
      severity: "critical",
      summary: `${name} has read nothing for ${formatDuration(silentMs(read))}, while ${formatCount(waiting, "record")} wait.`,
      fix: {
        now: "Take a thread dump of its busiest task: a call that never returns is the usual cause. Then restart the job.",
        later: "Give each outside call a timeout.",
      },
      impact: { yieldsNothing: true },
    };
  }
  const seenMs = (read.movedAtMs ?? read.firstSeenAtMs) - read.firstSeenAtMs;
  if (!brokeOff(read, seenMs, thresholds.stalledAfterMs)) return undefined;
  const topics = formatList([...new Set(inputs.map(({ topic }) => `\`${topic}\``))]) || "its input";
  return {
    ...evidenceOf(read),
    subject: "input",
    // Until we have seen a whole week, this may be how every night or weekend begins.
    severity: seenMs >= WEEK_MS ? "critical" : "warning",
    summary: `${name} has had no input since ${formatClock(read.movedAtMs ?? 0)}, after a steady ${formatRate(read.usualPerSecond ?? 0)}. It has read all that there is.`,
    fix: {
      now: `Check what writes to ${topics}.`,
      later: "If it rests by design, give the pipeline `cadence: scheduled`.",
    },
    topicId: inputs[0]?.topicId,
    impact: { yieldsNothing: true },
  };
}

function outputClaim(pipeline: JobPipeline, read: Flow, { thresholds }: PipelineContext): Claim | undefined {
  const { name, job, tracker } = pipeline;
  const { output, outputSeenMs: seenMs = 0 } = tracker;
  if (!output || silentMs(output) < thresholds.stalledAfterMs) return undefined;
  const leastSilenceMs = Math.max(
    thresholds.stalledAfterMs,
    ...job.operators.map(({ windowMs = 0 }) => 2 * windowMs),
    ...(isWatermarkHeld(pipeline) ? job.operators.map(({ id }) => releaseDueMs(job, tracker.idleness, id)) : []),
  );
  const inputGoesOn =
    silentMs(read) < MINUTE_MS &&
    read.atMs - (read.resumedAtMs ?? 0) >= Math.max(leastSilenceMs, 2 * (output.longestRest?.value ?? 0)) &&
    (read.latePerSecond ?? 0) >= FADED_SHARE * (read.usualPerSecond ?? 0);
  if (!brokeOff(output, seenMs, leastSilenceMs) || !inputGoesOn) return undefined;
  return {
    ...evidenceOf(output),
    subject: "output",
    severity: seenMs >= HOUR_MS ? "critical" : "warning",
    summary: `${name} reads ${formatRate(read.latePerSecond ?? 0)}, but has written nothing since ${formatClock(output.movedAtMs ?? 0)}. It used to write ${formatRate(output.usualPerSecond ?? 0)}.`,
    fix: {
      now: "Find the operator where records end, in the job's graph. A held watermark, a filter that now drops everything and a changed record format are the usual causes.",
      risk: "Records that it reads and drops meanwhile come back only by a replay from before that time.",
    },
    impact: { yieldsNothing: true },
  };
}

export const flowStopped = jobRule({ id: "flow-stopped", title: "Flow stopped" }, (pipeline, context) => {
  const { read } = pipeline.tracker;
  if (pipeline.cadence !== "continuous") return HEALTHY;
  if (pipeline.job.metrics !== "live") return needsMetrics(pipeline);
  if (read?.perSecond === undefined) return cannotTell("two readings of the job's record counters");
  const claim = inputClaim(pipeline, read, context) ?? outputClaim(pipeline, read, context);
  return claim ? found(claim) : HEALTHY;
});
