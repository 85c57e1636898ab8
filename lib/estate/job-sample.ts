import type { Pipeline } from "@/lib/model/estate";
import type { Worker } from "@/lib/model/job";
import {
  checkpointingOf,
  highest,
  inProgress,
  lastCompleted,
  stateBytesOf,
  watermarkOf,
} from "@/lib/model/job-figures";
import type { Sample } from "@/lib/model/series";
import { SECOND_MS } from "@/lib/model/units";

const seconds = (ms: number | undefined): number | undefined =>
  Number.isFinite(ms) ? (ms as number) / SECOND_MS : undefined;
const fullness = ({ heapUsedBytes = 0, heapMaxBytes = Number.POSITIVE_INFINITY }: Worker): number =>
  heapUsedBytes / heapMaxBytes;

/** A job's figures at its latest poll. The heap is that of its fullest worker, since one is enough to fail it. */
export function jobSample({ job, tracker, workers, observedAtMs }: Pipeline): Partial<Sample> {
  if (!job) return {};
  const completed = lastCompleted(checkpointingOf(job)?.recent);
  const running = inProgress(job);
  const watermarkMs = watermarkOf(job);
  const fullest = workers.reduce((a, b) => (fullness(b) > fullness(a) ? b : a), workers[0]);
  return {
    // Its counter moves only as a batch ends, so from poll to poll it would show bursts and zeros.
    readPerSecond: job.engine === "spark" ? job.operators[0]?.recordsPerSecond?.[0] : tracker?.read?.perSecond,
    outputPerSecond: tracker?.output?.perSecond,
    lateRecordsPerSecond: tracker?.late?.perSecond,
    pendingRecords: job.pendingRecords,
    watermarkAgeSeconds: seconds(
      watermarkMs === undefined ? undefined : (job.metricsAtMs ?? observedAtMs) - watermarkMs,
    ),
    stateBytes: stateBytesOf(job),
    uploadedBytes: completed?.uploadedBytes,
    checkpointSeconds: seconds(completed?.durationMs),
    checkpointRunningSeconds: seconds(running && Math.max(0, observedAtMs - running.triggeredAtMs)),
    batchSeconds: seconds(job.batchMs),
    heapUsedBytes: fullest?.heapUsedBytes,
    heapMaxBytes: fullest?.heapMaxBytes,
    nativeMemoryBytes: job.nativeMemoryBytes,
    busyShare: highest(job.operators, "busyShare"),
    backpressureShare: highest(job.operators, "backpressureShare"),
    restarts: job.restarts,
  };
}
