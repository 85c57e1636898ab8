import { trackClearing } from "@/lib/forecast/clearing";
import { trackIdleness } from "@/lib/forecast/idleness";
import { extendTrail } from "@/lib/forecast/trail";
import { risingTrend } from "@/lib/forecast/trend";
import type { Checkpoint, JobSnapshot, Operator, Worker } from "@/lib/model/job";
import { checkpointingOf, highest, isTimed, sinksOf, sourcesOf, watermarkOf } from "@/lib/model/job-figures";
import type { Idleness, JobTracker, Point, TrailPoint } from "@/lib/model/job-tracker";
import { DAY_MS, MINUTE_MS } from "@/lib/model/units";
import { trackFlow } from "./job-flow";

const KEPT = { checkpoints: 16, failures: 20, trailPoints: 40, heapPoints: 16, holds: 3, days: 8 };
/** State under this share of a job's heaps cannot fill them soon, so they are not followed. */
const NOTABLE_HEAP_SHARE = 0.002;
/** A job that has just started runs flat out to catch up, which says nothing of its usual load. */
const WARM_UP_MS = 5 * MINUTE_MS;

function sumOf(operators: Operator[], counter: "recordsIn" | "recordsOut" | "lateRecordsDropped"): number | undefined {
  const total = operators.reduce((sum, operator) => sum + (operator[counter] ?? Number.NaN), 0);
  return operators.length === 0 || Number.isNaN(total) ? undefined : total;
}

function withNew<Item>(known: Item[], added: Item[], most: number): Item[] {
  return added.length === 0 ? known : [...known, ...added].slice(-most);
}

function trackState(
  before: JobTracker,
  job: JobSnapshot,
  ended: Checkpoint[],
  atMs: number,
): Pick<JobTracker, "state" | "stateTrend" | "clearing"> {
  const points: Point[] = ended.flatMap(({ savepoint, triggeredAtMs, stateBytes }) =>
    savepoint || stateBytes === undefined ? [] : { atMs: triggeredAtMs, value: stateBytes },
  );
  if (job.stateBytes !== undefined) points.push({ atMs, value: job.stateBytes });
  let { state, clearing } = before;
  for (const point of points) {
    if (point.atMs <= (state.at(-1)?.atMs ?? 0)) continue;
    state = extendTrail(state, point, KEPT.trailPoints);
    clearing = trackClearing(clearing, point, job.attemptStartedAtMs ?? job.submittedAtMs);
  }
  return { state, clearing, stateTrend: state === before.state ? before.stateTrend : risingTrend(state) };
}

function trackDurations(before: TrailPoint[], ended: Checkpoint[]): TrailPoint[] {
  return ended
    .filter(isTimed)
    .reduce(
      (trail, { triggeredAtMs: atMs, durationMs: value }) =>
        value === undefined ? trail : extendTrail(trail, { atMs, value }, KEPT.trailPoints),
      before,
    );
}

function trackHeaps(
  before: JobTracker,
  job: JobSnapshot,
  workers: Worker[],
  stateBytes: number,
  polledAtMs: number,
): JobTracker["heaps"] {
  const heapBytes = workers.reduce((sum, { heapMaxBytes = 0 }) => sum + heapMaxBytes, 0);
  if (job.stateBackend !== "heap" || stateBytes < NOTABLE_HEAP_SHARE * heapBytes) return [];
  return workers.map(({ id, heapUsedBytes: value, metricsAtMs: atMs = polledAtMs }) => {
    const used = before.heaps.find(({ worker }) => worker === id)?.used ?? [];
    const isNew = value !== undefined && atMs > (used.at(-1)?.atMs ?? 0);
    return { worker: id, used: isNew ? extendTrail(used, { atMs, value }, KEPT.heapPoints) : used };
  });
}

function trackWatermark(
  { watermark, holds }: JobTracker,
  job: JobSnapshot,
  atMs: number,
): Pick<JobTracker, "watermark" | "holds"> {
  const valueMs = watermarkOf(job) ?? Number.NaN;
  if (!Number.isFinite(valueMs) || valueMs === watermark?.valueMs) return { watermark, holds };
  if (!watermark) return { watermark: { valueMs, firstSeenAtMs: atMs }, holds };
  // After a restart it comes back from further behind, and that is no progress.
  if (valueMs < watermark.valueMs) return { watermark: { ...watermark, valueMs }, holds };
  const heldMs = atMs - (watermark.movedAtMs ?? watermark.firstSeenAtMs);
  return {
    watermark: { ...watermark, valueMs, movedAtMs: atMs },
    holds: heldMs >= 2 * MINUTE_MS ? withNew(holds, [{ atMs, value: heldMs }], KEPT.holds) : holds,
  };
}

function trackLoad(peaks: Point[], job: JobSnapshot, atMs: number): Point[] {
  if (atMs - (job.attemptStartedAtMs ?? 0) < WARM_UP_MS) return peaks;
  const loads = job.operators.map(
    (operator) => (highest([operator], "busyShare") ?? Number.NaN) * operator.parallelism,
  );
  const value = Math.max(...loads);
  if (!(value >= 0)) return peaks;
  const today = peaks.at(-1);
  if (!today || atMs - today.atMs >= DAY_MS) return withNew(peaks, [{ atMs, value }], KEPT.days);
  return value > today.value ? peaks.with(-1, { atMs: today.atMs, value }) : peaks;
}

function trackFailedCommits(
  before: JobTracker["failedCommits"],
  job: JobSnapshot,
  atMs: number,
  restarted: boolean,
): JobTracker["failedCommits"] {
  const count = job.transactions?.failed;
  if (count === undefined || count === before?.count) return before;
  return { count, roseAtMs: before && !restarted && count > before.count ? atMs : before?.roseAtMs };
}

function trackReleases(
  before: JobTracker,
  now: Partial<JobTracker>,
  job: JobSnapshot,
  atMs: number,
): Idleness | undefined {
  // With no input at all the watermark stands still too, and nothing holds it.
  if (!now.read?.perSecond || now.read.atMs === before.read?.atMs) return before.idleness;
  const stillSinceAtMs = Math.max(
    before.watermark?.movedAtMs ?? before.watermark?.firstSeenAtMs ?? before.firstSeenAtMs,
    now.read.resumedAtMs ?? 0,
    job.attemptStartedAtMs ?? 0,
  );
  const moved = now.watermark?.valueMs !== before.watermark?.valueMs;
  return trackIdleness(before.idleness, job, { atMs, moved, stillMs: atMs - stillSinceAtMs });
}

function trackOutputSeen({ output, outputSeenMs }: JobTracker, now: Partial<JobTracker>): number {
  if (output?.movedAtMs === undefined) return 0;
  const fed = output.movedAtMs >= (now.read?.resumedAtMs ?? 0);
  const addedMs = fed ? (now.output?.movedAtMs ?? output.movedAtMs) - output.movedAtMs : 0;
  return (outputSeenMs ?? output.movedAtMs - output.firstSeenAtMs) + addedMs;
}

function trackMetrics(before: JobTracker, job: JobSnapshot, atMs: number): Partial<JobTracker> {
  const live = job.metrics === "live";
  const restarted = job.attemptStartedAtMs !== before.attemptStartedAtMs;
  const dropping = job.operators.filter(({ lateRecordsDropped }) => lateRecordsDropped !== undefined);
  const read = trackFlow(before.read, sumOf(live ? sourcesOf(job) : [], "recordsIn"), atMs, restarted);
  const flows = {
    read,
    output: trackFlow(before.output, sumOf(live ? sinksOf(job) : [], "recordsOut"), atMs, restarted, read?.resumedAtMs),
    late: trackFlow(before.late, sumOf(live ? dropping : [], "lateRecordsDropped"), atMs, restarted),
  };
  if (!live) return flows;
  const { watermark, holds } = trackWatermark(before, job, atMs);
  return {
    ...flows,
    watermark,
    holds,
    outputSeenMs: trackOutputSeen(before, flows),
    idleness: trackReleases(before, { read, watermark }, job, atMs),
    attemptStartedAtMs: job.attemptStartedAtMs,
    loadPeaks: trackLoad(before.loadPeaks, job, atMs),
    failedCommits: trackFailedCommits(before.failedCommits, job, atMs, restarted),
  };
}

/** Takes in one poll of a job, whose `workers` hold its slots. */
export function trackJob(
  previous: JobTracker | undefined,
  job: JobSnapshot,
  workers: Worker[],
  atMs: number,
): JobTracker {
  const run = `${job.runId}@${job.submittedAtMs}`;
  const empty = {
    run,
    firstSeenAtMs: atMs,
    checkpoints: [],
    durations: [],
    failures: [],
    state: [],
    heaps: [],
    holds: [],
    loadPeaks: [],
  };
  // A deploy may have changed whatever made the last run's checkpoints slow or its watermark wait.
  const before: JobTracker =
    previous?.run === run
      ? previous
      : { ...empty, ...previous, run, checkpoints: [], durations: [], holds: [], notRunningSinceAtMs: undefined };

  const lastEndedAtMs = before.checkpoints.at(-1)?.triggeredAtMs ?? 0;
  const ended =
    checkpointingOf(job)?.recent.filter((each) => each.status !== "running" && each.triggeredAtMs > lastEndedAtMs) ??
    [];
  const lastFailedAtMs = before.failures.at(-1)?.atMs ?? 0;
  const measuredAtMs = job.metricsAtMs ?? atMs;
  const state = trackState(before, job, ended, measuredAtMs);
  const stoppedAtMs = previous ? atMs : (job.failures.at(-1)?.atMs ?? job.submittedAtMs ?? atMs);
  return {
    ...before,
    ...state,
    ...trackMetrics(before, job, measuredAtMs),
    notRunningSinceAtMs: job.state === "running" ? undefined : (before.notRunningSinceAtMs ?? stoppedAtMs),
    checkpoints: withNew(before.checkpoints, ended, KEPT.checkpoints),
    durations: trackDurations(before.durations, ended),
    failures: withNew(
      before.failures,
      job.failures.filter((failure) => failure.atMs > lastFailedAtMs),
      KEPT.failures,
    ),
    heaps: trackHeaps(before, job, workers, state.state.at(-1)?.value ?? 0, atMs),
  };
}
