import type { Claim } from "@/lib/model/finding";
import { formatDuration, formatRate, formatShare } from "@/lib/model/format";
import { highest, sourcesOf, waitersOf, watermarkOf } from "@/lib/model/job-figures";
import { MINUTE_MS, SECOND_MS } from "@/lib/model/units";
import { found, HEALTHY, type PipelineContext } from "../rule";
import { type JobPipeline, jobRule, needsMetrics } from "./job-rule";
import { fixFor } from "./wording";

/** Further ahead than clocks differ. */
const FUTURE_MS = 5 * MINUTE_MS;
/** Seconds since 1970, read as milliseconds, fall in January and February of that year. */
const SECONDS_AS_MS = [1e9, 5e9];
const LONG_DELAY_MS = 2 * MINUTE_MS;
const LATE_SHARE = 0.01;
const LATE_WINDOW_MS = 5 * MINUTE_MS;
const FEWEST_LATE = 100;

function boundOf({ job }: JobPipeline, seconds: number): string {
  return job.api === "sql"
    ? `\`WATERMARK FOR ts AS ts - INTERVAL '${seconds}' SECOND\``
    : `\`forBoundedOutOfOrderness(Duration.ofSeconds(${seconds}))\``;
}

function wrongTime(pipeline: JobPipeline, watermarkMs: number, atMs: number): Claim | undefined {
  const { name, job, tracker } = pipeline;
  const evidence = { watermarkAtMs: watermarkMs };
  if (watermarkMs > atMs + FUTURE_MS) {
    const dropping = (tracker.late?.movedAtMs ?? 0) > atMs - MINUTE_MS;
    return {
      subject: "event time in the future",
      severity: dropping ? "critical" : "warning",
      summary: `The watermark of ${name} is ${formatDuration(watermarkMs - atMs)} in the future, so records with true timestamps count as late${dropping ? " and are being dropped" : ""}.`,
      fix: {
        now: "Find the producer whose clock, time zone or unit is wrong. Then restart the job: a watermark never goes back while it runs.",
        later: "Drop or clamp timestamps from the future before watermarks are made from them.",
        risk: "The dropped records come back only by a replay from before the first bad timestamp.",
      },
      evidence,
      impact: { yieldsNothing: dropping },
    };
  }
  if (watermarkMs < SECONDS_AS_MS[0] || watermarkMs > SECONDS_AS_MS[1]) return undefined;
  const convert = job.api === "sql" ? "`TO_TIMESTAMP_LTZ(ts, 0)`" : "multiply by 1000 in the timestamp assigner";
  return {
    subject: "event time in seconds",
    severity: "warning",
    summary: `The watermark of ${name} is in January 1970: its timestamps are seconds read as milliseconds, so each window lasts a thousand times too long.`,
    fix: fixFor(job, {
      flink: {
        now: `Convert them: ${convert}.`,
        risk: "All open windows close at once, with wrong contents. Start without the saved state.",
      },
      other: { now: "Convert the timestamps to milliseconds." },
    }),
    evidence,
  };
}

function longDelay(pipeline: JobPipeline, atMs: number): Claim | undefined {
  const { name, job, tracker } = pipeline;
  if (job.watermarksAligned || tracker.watermark?.movedAtMs !== atMs || (tracker.read?.perSecond ?? 0) < 1)
    return undefined;
  // Against the records being read, not the clock, so that a backlog does not count; and at the leading subtask.
  const delays = sourcesOf(job).map(
    (source) => atMs - (source.recordAgeMs ?? Number.NaN) - (highest([source], "watermarkMs") ?? Number.NaN),
  );
  const delayMs = Math.min(...delays);
  const caughtUp = sourcesOf(job).every(({ recordAgeMs = 0 }) => recordAgeMs < MINUTE_MS);
  if (!caughtUp || !Number.isFinite(delayMs) || delayMs < LONG_DELAY_MS || tracker.late?.movedAtMs !== undefined)
    return undefined;
  return {
    subject: "out-of-orderness",
    severity: "notice",
    summary: `The watermark of ${name} trails its newest records by ${formatDuration(delayMs)}, and no record has been late. Each result waits that long, and its state is kept meanwhile.`,
    fix: fixFor(job, {
      flink: {
        now: `Unless records do come that far out of order, lower the bound. 10 s is typical: ${boundOf(pipeline, 10)}.`,
        risk: "Records later than the new bound are dropped. Saved state survives.",
      },
      other: { now: "Unless records do come that far out of order, lower the watermark's delay." },
    }),
    evidence: { delayMs: Math.round(delayMs) },
    magnitude: delayMs,
  };
}

function lateRecords(pipeline: JobPipeline, { lastHour, nowMs, isOpen }: PipelineContext): Claim | undefined {
  const { name, job, tracker, cadence } = pipeline;
  if ((tracker.late?.movedAtMs ?? 0) < nowMs - LATE_WINDOW_MS || cadence === "backfill") return undefined;
  const samples = lastHour().filter(
    ({ atMs, lateRecordsPerSecond, readPerSecond }) =>
      atMs >= nowMs - LATE_WINDOW_MS && lateRecordsPerSecond !== undefined && readPerSecond !== undefined,
  );
  const mean = (rate: "lateRecordsPerSecond" | "readPerSecond"): number =>
    samples.reduce((sum, each) => sum + Number(each[rate]), 0) / samples.length;
  const [latePerSecond, subject] = [mean("lateRecordsPerSecond"), "late records"];
  const share = Math.min(1, latePerSecond / mean("readPerSecond"));
  const dropped = (latePerSecond * (nowMs - samples[0]?.atMs)) / SECOND_MS;
  const repeated = samples.filter((each) => each.lateRecordsPerSecond).length >= 3;
  if (!repeated || !(dropped >= FEWEST_LATE && share >= LATE_SHARE * (isOpen(subject) ? 0.5 : 1))) return undefined;
  return {
    subject,
    severity: "warning",
    summary: `${name} drops ${formatShare(share)} of its records as late, ${formatRate(latePerSecond)}. Its results leave them out.`,
    fix: fixFor(job, {
      flink: {
        now: `Find the producer or partition that runs behind the others. If such delays are usual, raise the bound, as in ${boundOf(pipeline, 60)}.`,
        later: job.api === "sql" ? undefined : "Keep what is still late with `sideOutputLateData`.",
        risk: "Results come that much later, and more state is kept. Saved state survives.",
      },
      other: {
        now: "Find the producer or partition that runs behind the others. If such delays are usual, allow more lateness.",
      },
    }),
    evidence: { lateShare: share, latePerSecond },
    magnitude: share,
    impact: { wastedShare: share },
  };
}

export const watermarkDelay = jobRule({ id: "watermark-delay", title: "Event time is off" }, (pipeline, context) => {
  const { job } = pipeline;
  if (waitersOf(job).length === 0) return HEALTHY;
  if (job.metrics !== "live") return needsMetrics(pipeline);
  const atMs = job.metricsAtMs ?? context.nowMs;
  const watermarkMs = watermarkOf(job) ?? Number.NaN;
  const wrong = Number.isFinite(watermarkMs) ? wrongTime(pipeline, watermarkMs, atMs) : undefined;
  const claim = wrong ?? lateRecords(pipeline, context) ?? longDelay(pipeline, atMs);
  return claim ? found(claim) : HEALTHY;
});
