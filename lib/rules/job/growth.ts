import { untilClearedMs } from "@/lib/forecast/clearing";
import type { JobSnapshot } from "@/lib/model/job";
import { lastCompleted, watermarkOf } from "@/lib/model/job-figures";
import type { TrailPoint, Trend } from "@/lib/model/job-tracker";
import { HOUR_MS, SECOND_MS } from "@/lib/model/units";
import type { JobPipeline } from "./job-rule";

/** A watermark that has stood still for this long while records came in is held. */
const HELD_MS = 15 * SECOND_MS;

/** How long the watermark has been seen to stand still. */
export function watermarkStillMs({ job, tracker, observedAtMs }: JobPipeline): number {
  const { watermark } = tracker;
  const sinceAtMs = watermark?.movedAtMs ?? watermark?.firstSeenAtMs ?? tracker.firstSeenAtMs;
  return (job.metricsAtMs ?? observedAtMs) - sinceAtMs;
}

export function isWatermarkHeld(pipeline: JobPipeline): boolean {
  const { job } = pipeline;
  const waits = job.operators.some(({ eventTime }) => eventTime) || Number.isFinite(watermarkOf(job));
  return waits && watermarkStillMs(pipeline) >= HELD_MS;
}

/** The length of its longest window, if all its state is in windows. */
export function windowMsOf({ operators }: JobSnapshot): number | undefined {
  const lengths = operators.filter(({ stateful }) => stateful).map(({ windowMs = Number.NaN }) => windowMs);
  return lengths.length > 0 ? Math.max(...lengths) || undefined : undefined;
}

/**
 * How much longer a figure that grows with state can go on growing. Windows that close put an end to it, and so do
 * timers that we have seen clear the state. `risenMs` is for how long it has risen.
 */
export function growthLeftMs(pipeline: JobPipeline, trend: Trend, risenMs = trend.atMs - trend.sinceAtMs): number {
  if (isWatermarkHeld(pipeline)) return Number.POSITIVE_INFINITY;
  const windowMs = windowMsOf(pipeline.job);
  if (windowMs !== undefined) return Math.max(0, windowMs - trend.value / trend.perMs);
  const { clearing, stateTrend } = pipeline.tracker;
  return clearing && stateTrend ? untilClearedMs(clearing, risenMs) : Number.POSITIVE_INFINITY;
}

/** Whether a rise is only on its way back to a level that the job has borne since it last started or failed. */
export function hasBorne({ job, tracker }: JobPipeline, trail: readonly TrailPoint[], trend: Trend): boolean {
  const fromAtMs = Math.max(job.submittedAtMs ?? 0, tracker.failures.at(-1)?.atMs ?? 0);
  return trail.some(({ atMs, peak }) => atMs >= fromAtMs && atMs < trend.sinceAtMs && peak * 1.1 > trend.value);
}

/** The rise of state, unless the job has borne that size before. */
export function newGrowth(pipeline: JobPipeline): Trend | undefined {
  const { job, tracker } = pipeline;
  const trend = tracker.stateTrend;
  if (!trend || hasBorne(pipeline, tracker.state, trend)) return undefined;
  // Flink shows only the last ten checkpoints. If their line leads back to an empty start, it has held since then.
  const emptyAtMs = trend.atMs - trend.value / trend.perMs;
  const startedAtMs = job.submittedAtMs ?? trend.sinceAtMs;
  const sinceStart = Math.abs(emptyAtMs - startedAtMs) < 0.2 * (trend.atMs - startedAtMs);
  return sinceStart ? { ...trend, sinceAtMs: Math.min(startedAtMs, trend.sinceAtMs) } : trend;
}

export function bytesPerHour(trend: Trend | undefined): number | undefined {
  return trend && Math.round(trend.perMs * HOUR_MS);
}

/** The work that a crash at `atMs` would repeat. */
export function replayMs({ job, tracker }: JobPipeline, atMs: number): number | undefined {
  const savedAtMs = lastCompleted(tracker.checkpoints)?.triggeredAtMs ?? job.submittedAtMs;
  return savedAtMs === undefined ? undefined : Math.max(0, atMs - savedAtMs);
}
