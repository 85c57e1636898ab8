import { releaseDueMs } from "@/lib/forecast/idleness";
import type { Severity } from "@/lib/model/finding";
import { NO_WATERMARK } from "@/lib/model/job";
import { waitersOf } from "@/lib/model/job-figures";
import { HOUR_MS, SECOND_MS } from "@/lib/model/units";
import { cannotTell, found, HEALTHY, type PipelineContext } from "../rule";
import { climbToTimeout } from "./checkpoint-climb";
import { fillingHeap } from "./filling-heap";
import { bytesPerHour, newGrowth, replayMs, watermarkStillMs } from "./growth";
import { findHold, type Hold, type Lane } from "./held-watermark";
import { describeIdle, type IdleKind, partitionName, subjectsOf } from "./idle-wording";
import { failuresSince, type JobPipeline, jobRule, needsMetrics } from "./job-rule";

/** A hold that already drives the job toward a failure is named this early, so that the first alert has the cause. */
const HARMFUL_AFTER_MS = 20 * SECOND_MS;
const OUTPUT_STOPPED_MS = 30 * SECOND_MS;
/** Silence is no surprise where fewer records than this were to be expected. */
const SURPRISING_RECORDS = 20;
/** With more than this many seconds of reading left to do, a partition that stands still may only await its turn. */
const BACKLOG_SECONDS = 30;

/** For how much event time the operator has waited. */
function behindMs(pipeline: JobPipeline, { heldMs, leadMs }: Hold, atMs: number): number {
  const { job, tracker } = pipeline;
  // After a quiet night or an outage the first partition to wake is hours ahead, and the others need their time.
  const flowingMs = atMs - (tracker.read?.resumedAtMs ?? 0);
  if (heldMs !== NO_WATERMARK) return Math.min(flowingMs, (leadMs ?? heldMs) - heldMs);
  // A restart wipes watermarks. In a loop of them, the wait began with the first since event time last moved.
  const failures = failuresSince(pipeline, tracker.watermark?.movedAtMs ?? atMs - HOUR_MS);
  const startedAtMs = job.attemptStartedAtMs ?? tracker.firstSeenAtMs;
  const looping = failures.length >= 2 && atMs - startedAtMs >= 15 * SECOND_MS;
  return Math.min(flowingMs, atMs - (looping ? failures[0].atMs : startedAtMs));
}

function kindOf({ tracker }: JobPipeline, { quiet, lanes }: Hold, waitedMs: number, nowMs: number): IdleKind {
  const partitions = quiet.flatMap(({ input }) => input ?? []);
  const [first] = quiet;
  const ofSource = lanes.filter(({ source, input }) => source === first.source && input);
  if (partitions.length === 0 && ofSource.length > 0) return "no-partition";
  const [{ topic, usualWriteRate } = { topic: undefined, usualWriteRate: undefined }] = partitions;
  const expected = ((usualWriteRate || (tracker.read?.latePerSecond ?? 0) / lanes.length) * waitedMs) / SECOND_MS;
  const cameBackBefore =
    tracker.holds.filter(({ atMs, value }) => atMs > nowMs - HOUR_MS && waitedMs < 2 * value).length >= 2;
  if (expected < SURPRISING_RECORDS || cameBackBefore) return "sparse";
  const isOfTopic = ({ input }: Lane): boolean => input !== undefined && input.topic === topic;
  if (topic !== undefined && lanes.filter(isOfTopic).every((lane) => quiet.includes(lane))) return "quiet-topic";
  return partitions.length > 0 && partitions.every(({ neverWritten }) => neverWritten) ? "never-written" : "stopped";
}

function severityOf(pipeline: JobPipeline, { operator, heldMs }: Hold, kind: IdleKind, nowMs: number): Severity {
  const { tracker } = pipeline;
  if (!operator.eventTime) {
    // User code may well ignore watermarks, so it has to show the harm.
    const outputStopped =
      tracker.output?.perSecond === 0 && (tracker.output.movedAtMs ?? 0) < nowMs - OUTPUT_STOPPED_MS;
    if (!outputStopped && !newGrowth(pipeline)) return "notice";
    if (!outputStopped) return "warning";
  }
  const { windowMs = 0 } = operator;
  const nextResultAtMs = windowMs > HOUR_MS && heldMs !== NO_WATERMARK ? Math.ceil(heldMs / windowMs) * windowMs : 0;
  return kind === "sparse" || nextResultAtMs > nowMs + HOUR_MS ? "warning" : "critical";
}

/** How bad the failure is that the hold drives the job toward, if any. */
function harmOf(pipeline: JobPipeline, context: PipelineContext): Severity | undefined {
  const harms = [climbToTimeout(pipeline, context.nowMs)?.severity, fillingHeap(pipeline, context)?.severity];
  return harms.includes("critical") ? "critical" : harms.find(Boolean);
}

export const idlePartition = jobRule({ id: "idle-partition", title: "Idle partition" }, (pipeline, context) => {
  const { job, tracker, inputs } = pipeline;
  const { nowMs, thresholds, isOpen } = context;
  if (job.eventTimeFollows !== "slowest-input" || waitersOf(job).length === 0) return HEALTHY;
  if (job.metrics !== "live") return needsMetrics(pipeline);
  const atMs = job.metricsAtMs ?? nowMs;
  const stillMs = watermarkStillMs(pipeline);
  if (tracker.watermark?.movedAtMs === atMs) {
    // A sparse partition lets go with each record, and holds again: that is no recovery.
    const cycling = tracker.holds.length >= 2 && nowMs - (tracker.holds.at(-2)?.atMs ?? 0) < HOUR_MS / 2;
    return cycling && nowMs - (tracker.holds.at(-1)?.atMs ?? 0) < thresholds.idleBehindMs
      ? cannotTell("time to see whether the watermark is held again")
      : HEALTHY;
  }
  if (tracker.read?.perSecond === undefined) return cannotTell("two readings of the job's metrics");

  const hold = findHold(pipeline, Math.max(atMs - stillMs, atMs - thresholds.idleBehindMs / 2));
  if (!hold) {
    const wasOpen = inputs.some((input) => isOpen(partitionName(input)) || isOpen(input.topic));
    return wasOpen ? cannotTell("the watermark to move again") : HEALTHY;
  }
  const waitedMs = behindMs(pipeline, hold, atMs);
  const kind = kindOf(pipeline, hold, Math.max(waitedMs, HARMFUL_AFTER_MS), nowMs);
  const subjects = subjectsOf(hold, kind);
  const open = subjects.find((subject) => isOpen(subject));
  // Before the threshold idleness may yet release it, so it is no worse than the harm that it does.
  const holders = new Set(hold.quiet.map(({ source }) => source.id));
  const releaseMs = Math.min(...[...holders].map((id) => releaseDueMs(job, tracker.idleness, id)));
  const thresholdMs = Math.max(thresholds.idleBehindMs, releaseMs);
  const isEarly = waitedMs < thresholdMs;
  const harm = isEarly && waitedMs >= HARMFUL_AFTER_MS ? harmOf(pipeline, context) : undefined;
  if (isEarly && (!harm || (open && isOpen(open, "critical"))))
    return open ? cannotTell("the watermark to move again") : HEALTHY;
  const { input } = hold.quiet[0];
  const backlog = (job.pendingRecords ?? 0) > BACKLOG_SECONDS * Math.max(1, tracker.read.latePerSecond ?? 0);
  if (input && input.unread === undefined && backlog && !open) {
    return cannotTell("the job's Kafka cluster as a source, to tell an empty partition from one that awaits its turn");
  }

  const stateGrowthBytesPerHour = bytesPerHour(tracker.stateTrend);
  return found({
    ...describeIdle(pipeline, hold, kind, waitedMs, thresholdMs),
    subject: open ?? subjects[0],
    severity: harm ?? severityOf(pipeline, hold, kind, nowMs),
    sinceAtMs: Math.max(atMs - waitedMs, job.submittedAtMs ?? 0),
    magnitude: hold.quiet.length,
    topicId: input?.topicId,
    impact: {
      yieldsNothing: kind !== "sparse" && !tracker.output?.perSecond,
      replayMs: replayMs(pipeline, nowMs),
      stateGrowthBytesPerHour,
    },
  });
});
