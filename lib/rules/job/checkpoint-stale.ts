import { formatDuration } from "@/lib/model/format";
import { checkpointCycleMs, checkpointingOf, inProgress, lastCompleted } from "@/lib/model/job-figures";
import { HOUR_MS, MINUTE_MS } from "@/lib/model/units";
import { cannotTell, found, HEALTHY } from "../rule";
import { failuresSince, jobRule, needsCheckpoints } from "./job-rule";

const MISSED_INTERVALS = 3;
const LEAST_WAIT_MS = 2 * MINUTE_MS;

export const checkpointStale = jobRule(
  { id: "checkpoint-stale", title: "No recent checkpoint" },
  (pipeline, { nowMs, isOpen }) => {
    const { name, job, tracker } = pipeline;
    const checkpointing = checkpointingOf(job);
    if (!checkpointing) return needsCheckpoints(pipeline);
    if (job.state !== "running") return cannotTell("the job to run again");
    const { intervalMs, timeoutMs, tolerableFailures = 0, recent } = checkpointing;
    const completed = lastCompleted(recent);
    const savedAtMs = completed
      ? completed.triggeredAtMs + (completed.durationMs ?? 0)
      : (job.submittedAtMs ?? tracker.firstSeenAtMs);
    // The job's own settings say how long is too long: one checkpoint may use all its time, and two if failures are tolerated.
    const pauseMs = checkpointCycleMs(checkpointing, 0);
    const allowedMs = Math.max(
      LEAST_WAIT_MS,
      MISSED_INTERVALS * pauseMs,
      (pauseMs + timeoutMs) * (tolerableFailures > 0 ? 2 : 1),
    );
    const staleMs = nowMs - savedAtMs;
    if (staleMs <= allowedMs) return HEALTHY;
    // A job that is back from one outage gets its time again; one that keeps failing does not.
    const justBack =
      nowMs - (job.attemptStartedAtMs ?? 0) <= allowedMs && failuresSince(pipeline, savedAtMs).length < 2;
    if (justBack && !isOpen(name)) return HEALTHY;

    const running = inProgress(job);
    const ended = recent.filter(({ triggeredAtMs, status }) => triggeredAtMs > savedAtMs && status !== "running");
    const expiring = ended.some(({ status }) => status === "expired");
    const next = running ? ` One has been in progress for ${formatDuration(nowMs - running.triggeredAtMs)}.` : "";
    const unseen = job.transactions
      ? " Its sink commits only with a checkpoint, so readers of its output see nothing new."
      : "";
    return found({
      subject: name,
      severity: job.transactions || staleMs >= Math.max(HOUR_MS, 2 * allowedMs) ? "critical" : "warning",
      summary: `${name} has completed no checkpoint for ${formatDuration(staleMs)}, though one is due every ${formatDuration(intervalMs)}.${next}${unseen}`,
      fix: {
        now:
          expiring || ended.length === 0
            ? "Find the operator that does not acknowledge, in the details of the last checkpoint: it is blocked, or its upload is."
            : "Checkpoints fail before their timeout. Read the last one's cause, and check that checkpoint storage can be reached and written.",
        risk: `A restart now would repeat ${formatDuration(staleMs)} of work.`,
      },
      evidence: {
        lastCompletedAtMs: completed ? savedAtMs : null,
        intervalMs,
        timeoutMs,
        allowedMs,
        inProgressMs: running ? nowMs - running.triggeredAtMs : null,
      },
      sinceAtMs: savedAtMs + allowedMs,
      impact: { replayMs: staleMs, yieldsNothing: job.transactions !== undefined },
    });
  },
);
