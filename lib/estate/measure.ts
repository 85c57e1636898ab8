import type { Estate, LagSummary, Pipeline } from "@/lib/model/estate";
import { lagUnit } from "@/lib/model/lag";
import type { Sample } from "@/lib/model/series";
import { SECOND_MS } from "@/lib/model/units";
import { commitCycleMs, consumerState, inferCadence, trackActivity } from "./activity";
import { deliveredPerSecond } from "./deliveries";
import { isActive } from "./identity";
import { jobSample } from "./job-sample";
import { summariseLag } from "./lag-summary";
import { lagTrend } from "./lag-trend";
import { known } from "./numbers";
import type { PipelineSettings } from "./overrides";
import { pairsOf } from "./pairs";
import { type LastHour, remember } from "./recent";

/** The pipeline's lag and activity as of its cluster's last poll. */
function withLag(pipeline: Pipeline, before: Estate, estate: Estate, settings: PipelineSettings): Pipeline {
  const pairs = pairsOf(pipeline, estate);
  const cluster = pairs[0]?.cluster;
  if (!cluster || cluster.stale || pipeline.group?.detail?.unreadable) return { ...pipeline, lag: undefined };
  const polledBeforeAtMs = before.clusters.get(cluster.id)?.observedAtMs;
  if (polledBeforeAtMs === cluster.observedAtMs && pipeline.lag) return pipeline;
  const lag = summariseLag(pairs);
  const atMs = cluster.observedAtMs;
  const pairCount = pairs.reduce((count, { topic }) => count + topic.partitions, 0);
  const moved = cluster.trackers.movedAtMs.subarray(pairs[0].firstPair, pairs[0].firstPair + pairCount).includes(atMs);
  const readBeforeAtMs = pipeline.lag ? polledBeforeAtMs : (pipeline.activity.waitingSinceAtMs ?? polledBeforeAtMs);
  const poll = { atMs, moved, elapsedMs: atMs - (readBeforeAtMs ?? atMs) };
  return { ...pipeline, lag, activity: trackActivity(pipeline, lag, poll, settings.thresholds) };
}

/** The trend comes from samples, which a job gets only when its own source is polled. */
function keepingTrend(pipeline: Pipeline, before: LagSummary | undefined): Pipeline {
  const { lag } = pipeline;
  if (!lag || !before || lag === before) return pipeline;
  return { ...pipeline, lag: { ...lag, trendPerSecond: before.trendPerSecond, catchUp: before.catchUp } };
}

function brokerSample(pipeline: Pipeline, before: Estate, estate: Estate): Omit<Sample, "atMs"> {
  const { lag, reads, latest, observedAtMs } = pipeline;
  const topics = reads
    .map(({ topicId, givenUp }) => (givenUp ? undefined : estate.topics.get(topicId)))
    .filter((topic) => topic !== undefined);
  const live = topics.length > 0 && topics.every(({ clusterId }) => estate.clusters.get(clusterId)?.stale === false);
  const writtenPerSecond = live
    ? known(topics.reduce((sum, topic) => sum + (topic.recordsPerSecond ?? Number.NaN), 0))
    : undefined;
  // A sum over some of the partitions would be drawn as a recovery.
  if (!lag || lag.partial) return { writtenPerSecond };
  // What was written and did not add to the lag was read, unless retention took it.
  const comparable =
    writtenPerSecond !== undefined &&
    latest?.lag !== undefined &&
    lag.lost === 0 &&
    lag.uncommitted === 0 &&
    !pipeline.job;
  const readPerSecond = comparable
    ? Math.max(0, writtenPerSecond - ((lag.lag - (latest.lag as number)) * SECOND_MS) / (observedAtMs - latest.atMs))
    : undefined;
  return {
    lag: lag.lag,
    uncommitted: lag.uncommitted || undefined,
    lagSeconds: lag.lagSeconds,
    writtenPerSecond,
    readPerSecond: lagUnit(pipeline) === "entry" ? deliveredPerSecond(pipeline, before, estate) : readPerSecond,
  };
}

function sampleOf(pipeline: Pipeline, before: Estate, estate: Estate): Sample {
  const sample: Sample = { atMs: pipeline.observedAtMs };
  const ofJob = pipeline.job && isActive(pipeline.state) ? jobSample(pipeline) : {};
  for (const figures of [{ stateBytes: pipeline.changelog?.bytes }, brokerSample(pipeline, before, estate), ofJob]) {
    for (const [metric, value] of Object.entries(figures))
      if (Number.isFinite(value)) sample[metric as keyof Sample] = value as number;
  }
  return sample;
}

/** Works out a linked pipeline's lag, sample, trend, state and cadence. `recent` is new only if it was polled. */
export function measure(
  linked: Pipeline,
  recentBefore: LastHour | undefined,
  estates: { before: Estate; estate: Estate },
  settings: PipelineSettings,
): { pipeline: Pipeline; recent: LastHour | undefined } {
  const { before, estate } = estates;
  const pipeline = withLag(linked, before, estate, settings);
  // A job whose own cluster is down goes on falling behind, and the broker still shows by how much.
  if (linked.stale) return { pipeline: pipeline.lag ? pipeline : linked, recent: recentBefore };
  const sampled = pipeline.latest?.atMs === pipeline.observedAtMs;
  if (sampled) return { pipeline: keepingTrend(pipeline, linked.lag), recent: recentBefore };

  const latest = sampleOf(pipeline, before, estate);
  const recent = remember(recentBefore, latest);
  const next = { ...pipeline, latest };
  if (next.lag) {
    const { trendPerSecond, catchUp } = lagTrend(next.lag, recent, commitCycleMs(next));
    next.lag = { ...next.lag, trendPerSecond, catchUp };
  }
  if (!next.job) next.state = consumerState(next, settings.thresholds);
  next.cadence = settings.cadence ?? inferCadence(next, settings.thresholds);
  return { pipeline: next, recent };
}
