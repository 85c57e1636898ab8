import type { Activity, Cadence, LagSummary, Pipeline } from "@/lib/model/estate";
import { commitSpanMs } from "@/lib/model/job-figures";
import type { Thresholds } from "@/lib/model/policy";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, WEEK_MS } from "@/lib/model/units";
import { isActive } from "./identity";

const KEEPING_UP_MS = MINUTE_MS;
/** A scheduled run catches up and exits; only a continuous consumer stays level for this long. */
export const SURELY_CONTINUOUS_MS = 5 * MINUTE_MS;
const LONGEST_COMMIT_INTERVAL_MS = HOUR_MS;
const RESTS_KEPT = 5;
/** A run that lasts as long as this many of its rests is no longer on that schedule. */
const RESTS_IN_A_RUN = 3;
/** The share of an old gap between commits that is remembered at each new commit. */
const GAP_MEMORY = 0.9;

/** The time that passes between commits when all is well. Lag of that age is no fault. */
export function commitCycleMs({ job, activity, latest }: Pipeline): number {
  if (typeof job?.checkpointing !== "object") return activity.commitGapMs ?? 0;
  return commitSpanMs(job.checkpointing, (latest?.checkpointSeconds ?? 0) * SECOND_MS);
}

/** One poll of a pipeline's group. `elapsedMs` is the time since its commits were last read. */
interface Poll {
  atMs: number;
  elapsedMs: number;
  moved: boolean;
}

/** How long records had waited for the commit that has just brought `lag`. */
function waitForCommitMs({ job, activity, lag: lagBefore }: Pipeline, lag: LagSummary, poll: Poll): number {
  const seenMs = poll.atMs - (activity.waitingSinceAtMs ?? poll.atMs);
  // We may have come in late in a long commit interval. The backlog that the first commit clears shows how long.
  const endsInterval = !job && activity.movedAtMs === undefined && seenMs > poll.elapsedMs && keepsUp(lag, poll);
  const intervalMs = Math.min((lagBefore?.waitedSeconds ?? 0) * SECOND_MS, LONGEST_COMMIT_INTERVAL_MS);
  return endsInterval ? Math.max(seenMs, intervalMs) : seenMs;
}

function keepsUp({ waitedSeconds = Number.NaN }: LagSummary, { elapsedMs }: Poll): boolean {
  return waitedSeconds * SECOND_MS <= KEEPING_UP_MS + elapsedMs;
}

/** What a pause that has just ended says of the group. */
function afterPause(before: Activity, atMs: number, waitedMs: number): Partial<Activity> {
  const spellMs = (before.movedAtMs ?? 0) - (before.activeSinceAtMs ?? 0);
  const restMs = before.movedAtMs === undefined ? waitedMs : atMs - before.movedAtMs;
  if (restMs > spellMs)
    return { activeSinceAtMs: atMs, keptUpMs: 0, restsMs: [...before.restsMs, restMs].slice(-RESTS_KEPT) };
  // A pause that is shorter than the run before it is an outage. The next run starts afresh all the same:
  // a run that took in this pause would outlast each later rest, and hide a schedule for good.
  return { activeSinceAtMs: atMs };
}

/** Takes in one poll of the pipeline's group, which found `lag`. */
export function trackActivity(pipeline: Pipeline, lag: LagSummary, poll: Poll, thresholds: Thresholds): Activity {
  const before = pipeline.activity;
  const { atMs, elapsedMs, moved } = poll;
  const waits = lag.waitedSeconds === undefined ? lag.lag > 0 : lag.waitedSeconds > 0;
  if (!moved) {
    const waitingSinceAtMs = waits || lag.partial ? (before.waitingSinceAtMs ?? (waits ? atMs : undefined)) : undefined;
    return waitingSinceAtMs === before.waitingSinceAtMs ? before : { ...before, waitingSinceAtMs };
  }
  const waitedMs = waitForCommitMs(pipeline, lag, poll);
  const next = { ...before, movedAtMs: atMs, waitingSinceAtMs: waits ? atMs : undefined };
  // Time that we did not watch, because we were down ourselves, is no rest, no part of a run and no proof that it keeps up.
  const watchedMs = Math.max(0, waitedMs - elapsedMs);
  if (watchedMs >= thresholds.stalledAfterMs) return { ...next, ...afterPause(before, atMs, waitedMs) };
  const unwatchedMs = elapsedMs >= thresholds.stalledAfterMs ? elapsedMs : 0;
  const activeSinceAtMs = Math.min(atMs, (before.activeSinceAtMs ?? atMs) + unwatchedMs);
  const gapMs = Math.min(Math.max(waitedMs, elapsedMs), thresholds.stalledAfterMs);
  const longestRunMs = Math.min(DAY_MS, RESTS_IN_A_RUN * Math.max(0, ...before.restsMs));
  return {
    ...next,
    activeSinceAtMs,
    commitGapMs: Math.max(gapMs, (before.commitGapMs ?? 0) * GAP_MEMORY),
    keptUpMs: before.keptUpMs + (keepsUp(lag, poll) ? Math.min(gapMs, watchedMs + KEEPING_UP_MS) : 0),
    restsMs: atMs - activeSinceAtMs > longestRunMs ? [] : before.restsMs,
  };
}

export function hasMembers({ group }: Pipeline): boolean {
  return (group?.detail?.members?.length ?? 0) > 0;
}

function isAbandoned(pipeline: Pipeline): boolean {
  const { activity, cadence, lag, observedAtMs, name } = pipeline;
  if (/^(console-(share-)?consumer|perf-consumer)-\d+$/.test(name)) return true;
  if (hasMembers(pipeline)) return false;
  if (activity.movedAtMs === undefined) {
    // A poll that could not date its backlog does not bring it back.
    const undated = lag?.waitedSeconds !== 0 && (lag?.lagSecondsQuality ?? "at-least") === "at-least";
    return (undated && cadence === "retired") || (lag?.waitedSeconds ?? 0) * SECOND_MS > DAY_MS;
  }
  return (
    observedAtMs - (activity.waitingSinceAtMs ?? observedAtMs) >
    Math.max(WEEK_MS, ...activity.restsMs.map((ms) => 3 * ms))
  );
}

export function inferCadence(pipeline: Pipeline, thresholds: Thresholds): Cadence {
  const { job, activity, lag, state } = pipeline;
  if (job?.batch) return "scheduled";
  if (job && (state === "finished" || state === "cancelled")) return "retired";
  if (!job) {
    if (isAbandoned(pipeline)) return "retired";
    const rests = activity.restsMs.length;
    if (rests >= 2 || (rests === 1 && activity.keptUpMs < SURELY_CONTINUOUS_MS)) return "scheduled";
  }
  const farBehind = (lag?.waitedSeconds ?? 0) * SECOND_MS > thresholds.freshnessTargetMs;
  const gains = lag?.catchUp !== undefined;
  return isActive(state) && farBehind && gains && activity.keptUpMs === 0 ? "backfill" : "continuous";
}

/** A group with no members is still running while its commits advance, as those of hand-assigned readers do. */
export function consumerState(pipeline: Pipeline, thresholds: Thresholds): "running" | "stopped" {
  if (hasMembers(pipeline)) return "running";
  const { movedAtMs, waitingSinceAtMs = pipeline.observedAtMs } = pipeline.activity;
  if (movedAtMs === undefined) return "stopped";
  return pipeline.observedAtMs - waitingSinceAtMs < thresholds.stalledAfterMs ? "running" : "stopped";
}
