import type { Pipeline } from "@/lib/model/estate";
import type { JobFailure, JobSnapshot } from "@/lib/model/job";
import type { JobTracker } from "@/lib/model/job-tracker";
import { cannotTell, HEALTHY, type PipelineContext, type Rule, type Verdict } from "../rule";

export type JobPipeline = Pipeline & { job: JobSnapshot; tracker: JobTracker };

/** A transaction's marker takes an offset and is never read, and two writers may each leave one at a partition's end. */
export const MARKERS_PER_PARTITION = 2;

export function isJob(pipeline: Pipeline): pipeline is JobPipeline {
  return pipeline.job !== undefined && pipeline.tracker !== undefined;
}

export function needsMetrics({ job }: JobPipeline): Verdict {
  if (job.state !== "running") return cannotTell("the job's metrics, which it has only while it runs");
  if (job.metrics === "frozen")
    return cannotTell("fresh metrics; the cluster's have frozen, as they do while one worker hangs");
  return cannotTell("the job's metrics, which have not arrived yet");
}

/** A job that has had checkpoints and shows none was not read; one that never had any has nothing to judge. */
export function needsCheckpoints({ job, tracker }: JobPipeline): Verdict {
  return job.checkpointing || tracker.checkpoints.length === 0 ? HEALTHY : cannotTell("the job's checkpoint history");
}

/** A rule about streaming jobs that ought to be running. */
export function jobRule(
  about: Pick<Rule, "id" | "title" | "holdMs" | "clearMs">,
  judge: (pipeline: JobPipeline, context: PipelineContext) => Verdict,
): Rule {
  return {
    ...about,
    pipeline(pipeline, context) {
      if (!isJob(pipeline) || pipeline.job.batch) return HEALTHY;
      if (pipeline.state === "finished" || pipeline.state === "cancelled") return HEALTHY;
      // Dying of a fault does not cure it, so the findings that led here stay open.
      if (pipeline.state === "failed" || pipeline.state === "vanished") return cannotTell("the job to run again");
      return judge(pipeline, context);
    },
  };
}

/** This run's failures since `fromAtMs`, oldest first. */
export function failuresSince({ job, tracker }: JobPipeline, fromAtMs: number): JobFailure[] {
  return tracker.failures.filter(({ atMs }) => atMs >= fromAtMs && atMs >= (job.submittedAtMs ?? 0));
}
