import type { LagSummary } from "@/lib/model/estate";
import type { Sample } from "@/lib/model/series";
import { MINUTE_MS, SECOND_MS } from "@/lib/model/units";
import { type LastHour, samplesOf } from "./recent";

const SHORT_WINDOW_MS = 3 * MINUTE_MS;
const LONG_WINDOW_FACTOR = 4;
/** The least that a forecast's range reaches to either side, as a share of the time left. */
const LEAST_SPREAD = 0.2;

/** A partition's first commit moves its backlog into the lag, which is no rise. Flink backfills one at a time. */
function backlogOf({ lag, uncommitted = 0 }: Sample): number {
  return (lag as number) + uncommitted;
}

/**
 * Offsets a second between the lag's trough in the first half of the window and that in the second.
 * Commits make lag a sawtooth, so each half has to hold a whole commit cycle.
 */
function troughSlope(recent: LastHour, windowMs: number, cycleMs: number): number | undefined {
  const samples = samplesOf(recent, windowMs);
  const endAtMs = samples[samples.length - 1].atMs;
  const points = samples.filter(({ lag }) => lag !== undefined);
  if (points.length < 4) return undefined;
  const halfMs = (endAtMs - points[0].atMs) / 2;
  if (halfMs < cycleMs) return undefined;
  let [early, late] = [points[0], points[points.length - 1]];
  for (const point of points) {
    const lag = backlogOf(point);
    if (point.atMs < endAtMs - halfMs) early = lag < backlogOf(early) ? point : early;
    else late = lag <= backlogOf(late) ? point : late;
  }
  const rise = backlogOf(late) - backlogOf(early);
  return (rise * SECOND_MS) / Math.max(late.atMs - early.atMs, halfMs / 2);
}

/** The lag's trend, and when it will reach zero if the trend supports saying so. */
export function lagTrend(
  lag: LagSummary,
  recent: LastHour,
  cycleMs: number,
): Pick<LagSummary, "trendPerSecond" | "catchUp"> {
  const windowMs = Math.max(SHORT_WINDOW_MS, 4 * cycleMs);
  const trendPerSecond = troughSlope(recent, windowMs, cycleMs);
  // A backlog that shrinks because retention deletes it is being lost, not caught up.
  if (trendPerSecond === undefined || trendPerSecond >= 0 || lag.lost > 0 || lag.partial) return { trendPerSecond };
  const leftMs = (lag.lag / -trendPerSecond) * SECOND_MS;
  if (leftMs === 0) return { trendPerSecond };
  const longTrend = troughSlope(recent, LONG_WINDOW_FACTOR * windowMs, cycleMs) ?? trendPerSecond;
  const otherMs = longTrend < 0 ? (lag.lag / -longTrend) * SECOND_MS : 2 * leftMs;
  const nowMs = recent.newest[recent.newest.length - 1].atMs;
  const catchUp = {
    what: "it catches up",
    atMs: Math.round(nowMs + leftMs),
    earliestAtMs: Math.round(nowMs + Math.min(otherMs, leftMs * (1 - LEAST_SPREAD))),
    latestAtMs: Math.round(nowMs + Math.max(otherMs, leftMs * (1 + LEAST_SPREAD + lag.uncommitted / lag.lag))),
  };
  return { trendPerSecond, catchUp };
}
