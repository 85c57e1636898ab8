import { hasMembers, SURELY_CONTINUOUS_MS } from "@/lib/estate/activity";
import type { Estate, LagSummary, Pipeline } from "@/lib/model/estate";
import type { Severity } from "@/lib/model/finding";
import { checkpointCycleMs } from "@/lib/model/job-figures";
import { cannotTell, HEALTHY, type Verdict } from "../rule";

/** The most partitions that a finding's evidence lists. */
export const MOST_LISTED = 20;
export const AGE_NEEDED = "the age of its backlog, which is still being searched for";

/** Judges a pipeline by its lag, once it is clear that it has one that matters and that we can read. */
export function byLag(pipeline: Pipeline, estate: Estate, judge: (lag: LagSummary) => Verdict): Verdict {
  const { cadence, group, lag, inputs } = pipeline;
  if (cadence === "retired") return HEALTHY;
  if (lag) {
    const verdict = judge(lag);
    const clean = verdict.kind === "judged" && verdict.claims.length === 0;
    return clean && lag.partial ? cannotTell("offsets from partitions whose broker did not answer") : verdict;
  }
  if (group?.detail?.unreadable) return cannotTell(`its group's positions (${group.detail.unreadable})`);
  if (group) {
    const cluster = estate.clusters.get(group.clusterId);
    return cluster?.stale || cluster?.broker.partial ? cannotTell("an answer from its broker") : HEALTHY;
  }
  if (inputs.length === 0) return HEALTHY;
  return cannotTell(
    inputs.some(({ topicId }) => topicId)
      ? "its consumer group, which shows once it commits; or name it with `group` under `pipelines`"
      : "its broker as a source (`--kafka`)",
  );
}

/** Only a consumer that we know to be meant to run all the time may page anyone. */
export function staleSeverity(pipeline: Pipeline): Severity {
  const { job, cadence, activity } = pipeline;
  if (cadence !== "continuous") return "warning";
  const working = hasMembers(pipeline) && activity.movedAtMs !== undefined;
  return job || working || activity.keptUpMs >= SURELY_CONTINUOUS_MS ? "critical" : "warning";
}

/** Until its next run, a scheduled group that we have just met shows exactly what a stopped one does. */
export function mayBeResting(pipeline: Pipeline): boolean {
  return !pipeline.job && !hasMembers(pipeline) && staleSeverity(pipeline) !== "critical";
}

/** A job's commits follow its checkpoints. While it has nothing to fetch and checkpoints complete, it is not behind. */
export function isLevelByItsOwnAccount({ job, observedAtMs }: Pipeline): boolean {
  if (job?.state !== "running" || job.pendingRecords !== 0 || typeof job.checkpointing !== "object") return false;
  const { checkpointing } = job;
  return checkpointing.recent.some(
    ({ status, triggeredAtMs, durationMs = 0 }) =>
      status === "completed" && observedAtMs - triggeredAtMs < 3 * checkpointCycleMs(checkpointing, durationMs),
  );
}
