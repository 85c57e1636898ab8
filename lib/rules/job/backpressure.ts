import { formatDuration, formatShare } from "@/lib/model/format";
import type { JobSnapshot, Operator } from "@/lib/model/job";
import { highest, sourcesOf, TARGET_BUSY_SHARE } from "@/lib/model/job-figures";
import type { Sample } from "@/lib/model/series";
import { MINUTE_MS } from "@/lib/model/units";
import { found, HEALTHY } from "../rule";
import { jobRule, needsMetrics } from "./job-rule";
import { fixFor, setting } from "./wording";

const BLOCKED_SHARE = 0.5;
const SATURATED_SHARE = 0.95;
/** Anything shorter is a burst, which buffers and spare capacity are there to absorb. */
const LASTING_MS = 3 * MINUTE_MS;

const blocked = (operator: Operator): number => highest([operator], "backpressureShare") ?? 0;
const busy = (operator: Operator): number => highest([operator], "busyShare") ?? 0;

/** The operator that makes others wait and waits for none itself. */
function bottleneckOf({ operators }: JobSnapshot): Operator | undefined {
  const waiting = new Set(operators.filter((operator) => blocked(operator) >= BLOCKED_SHARE).map(({ id }) => id));
  // A source has nothing in the job to hold up, so it shows only by being busy; as does any, where waits are not reported.
  const reportsWaits = highest(operators, "backpressureShare") !== undefined;
  const suspects = operators.filter((operator) =>
    waiting.size > 0
      ? !waiting.has(operator.id) && operator.inputs.some((id) => waiting.has(id))
      : (operator.inputs.length === 0 || !reportsWaits) && busy(operator) >= SATURATED_SHARE,
  );
  return suspects.sort((a, b) => busy(b) - busy(a))[0];
}

const backlogOf = ({ pendingRecords, lag }: Sample): number | undefined => pendingRecords ?? lag;

function isStrained(sample: Sample): boolean {
  const { backpressureShare = 0, busyShare = 0 } = sample;
  return backpressureShare >= BLOCKED_SHARE || (busyShare >= SATURATED_SHARE && (backlogOf(sample) ?? 0) > 0);
}

export const backpressure = jobRule({ id: "backpressure", title: "Backpressure" }, (pipeline, { lastHour, nowMs }) => {
  const { name, job, latest } = pipeline;
  if (job.metrics !== "live") return needsMetrics(pipeline);
  const bottleneck = latest && isStrained(latest) ? bottleneckOf(job) : undefined;
  if (!latest || !bottleneck) return HEALTHY;
  const recent = lastHour();
  const strained = recent.slice(
    recent.findLastIndex((sample) => sample.busyShare !== undefined && !isStrained(sample)) + 1,
  );
  const lastedMs = nowMs - strained[0].atMs;
  // On first contact, records that are minutes old when read show that it has lasted.
  const behindMs = Math.max(0, ...sourcesOf(job).map(({ recordAgeMs = 0 }) => recordAgeMs));
  if (lastedMs < LASTING_MS && !(strained.length === recent.length && strained.length > 2 && behindMs >= LASTING_MS))
    return HEALTHY;

  const backlogs = strained.flatMap((sample) => backlogOf(sample) ?? []);
  const gaining =
    backlogs.length > 1 && backlogs[backlogs.length - 1] < backlogs[Math.floor((backlogs.length - 1) / 2)];
  const shares = [...(bottleneck.busyShare ?? [])].filter(Number.isFinite);
  const skewed = shares.length > 1 && shares.reduce((a, b) => a + b) / shares.length < busy(bottleneck) / 2;
  const parallelism = Math.ceil(bottleneck.parallelism / TARGET_BUSY_SHARE);
  const spread = `Subtask ${bottleneck.busyShare?.indexOf(busy(bottleneck))} does most of the work, so more subtasks will not help: spread its hot keys, or aggregate before the shuffle.`;
  const raise =
    job.api === "sql" ? setting(job, "parallelism.default", parallelism) : `\`.setParallelism(${parallelism})\``;
  return found({
    subject: bottleneck.name,
    severity: gaining || pipeline.cadence === "backfill" ? "notice" : "warning",
    summary: `\`${bottleneck.name}\` is the bottleneck of ${name}: it is busy ${formatShare(busy(bottleneck))} of the time, and has held the job back for ${lastedMs < LASTING_MS ? "at least " : ""}${formatDuration(lastedMs)}.${gaining ? " The backlog is shrinking." : ""}`,
    fix: fixFor(job, {
      flink: {
        now: skewed
          ? spread
          : `Raise its parallelism from ${bottleneck.parallelism} to at least ${parallelism}: ${raise}.`,
        later:
          "If it waits on an outside system, batch those calls or make them asynchronous. Flink's flame graph shows where its time goes.",
        risk: "State survives a rescale from a savepoint or retained checkpoint, up to the job's maximum parallelism.",
      },
      other: {
        now: skewed ? spread : `Raise its parallelism from ${bottleneck.parallelism} to at least ${parallelism}.`,
      },
    }),
    evidence: {
      operatorId: bottleneck.id,
      busyShare: busy(bottleneck),
      backpressureShare: latest.backpressureShare ?? null,
      pendingRecords: job.pendingRecords ?? null,
      skewed,
    },
    sinceAtMs: strained[0].atMs,
  });
});
