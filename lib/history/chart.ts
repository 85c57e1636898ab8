import { MINUTE_MS, SECOND_MS } from "@/lib/model/units";
import type { Span } from "./hours";
import { ROLLED, rollUp } from "./rollup";
import { joinStretches, type Series, type Stretch, stretchOf } from "./series";

export const CHART_POINTS = 500;

export interface ChartRange extends Span {
  /** About how many points at most; 500 by default. */
  points?: number;
}

export type Lines<Name extends string> = Partial<Record<Name, (number | null)[]>>;

/** Each point sums up one step. A step that was not observed is null in every line. */
export interface Chart<Name extends string = string> {
  /** The time of each step's last sample, or the middle of a step that has none. */
  times: number[];
  stepMs: number;
  /** The mean of each step. A figure that was never known in the range has no line. */
  values: Lines<Name>;
  min: Lines<Name>;
  max: Lines<Name>;
  /** The time of the newest sample in the range. */
  newestAtMs: number | null;
}

/** A pause this much longer than those around it is a missed poll, and not jitter. */
const MISSED_FACTOR = 1.75;
const NEIGHBOURS = 5;

/** The usual pause among the samples from `first` to `last`. */
function usualPause(times: Float64Array, first: number, last: number): number {
  const some = times.subarray(Math.max(0, first), last + 1);
  const pauses = some
    .slice(1)
    .map((time, index) => time - some[index])
    .sort();
  return pauses[(pauses.length - 1) >> 1] ?? 0;
}

/** Whether polls went missing in a pause that ends at the sample `next`, or at the edge of the range. */
function missedPolls(times: Float64Array, next: number, pauseMs: number): boolean {
  if (times.length === 0) return true;
  // Both sides count, since the poll interval may have changed here.
  const usualMs = Math.max(
    usualPause(times, next - 1 - NEIGHBOURS, next - 1),
    usualPause(times, next, next + NEIGHBOURS),
  );
  return pauseMs > (usualMs > 0 ? MISSED_FACTOR * usualMs : MINUTE_MS);
}

export function stepOf({ fromMs, toMs, points = CHART_POINTS }: ChartRange, resolutionMs = SECOND_MS): number {
  return resolutionMs * Math.max(1, Math.ceil((toMs - fromMs) / points / resolutionMs));
}

interface Points {
  times: number[];
  /** For each, its index among the rolled-up samples, or -1. */
  indexes: number[];
}

function layOut(sampled: Float64Array, rolled: Float64Array, range: ChartRange, stepMs: number): Points {
  const points: Points = { times: [], indexes: [] };
  const add = (atMs: number, index: number): void => {
    points.times.push(atMs);
    points.indexes.push(index);
  };
  let next = 0;
  for (let index = 0; index <= rolled.length; index++) {
    const beforeMs = index > 0 ? rolled[index - 1] : range.fromMs;
    while (index > 0 && next < sampled.length && sampled[next] <= beforeMs) next++;
    const afterMs = next < sampled.length ? sampled[next] : range.toMs;
    const firstEmpty = Math.floor(beforeMs / stepMs) + 1;
    const endEmpty = Math.floor(afterMs / stepMs);
    // Steps finer than the poll interval are empty with nothing missed.
    if (firstEmpty < endEmpty && missedPolls(sampled, next, afterMs - beforeMs)) {
      for (let step = firstEmpty; step < endEmpty; step++) add((step + 0.5) * stepMs, -1);
    }
    if (index < rolled.length) add(rolled[index], index);
  }
  return points;
}

function draw<Name extends string>(
  sampled: Float64Array,
  { times, fields }: Series,
  range: ChartRange,
  stepMs: number,
): Chart<Name> {
  const points = layOut(sampled, times, range, stepMs);
  const known = [...fields].filter(([, values]) => values.some((value) => !Number.isNaN(value)));
  const lines = (column: number): Lines<Name> => {
    const line = (values: Float64Array): (number | null)[] =>
      points.indexes.map((index) => {
        const value = index < 0 ? Number.NaN : values[column * times.length + index];
        return Number.isNaN(value) ? null : Math.round(value * 1e6) / 1e6;
      });
    return Object.fromEntries(known.map(([name, values]) => [name, line(values)])) as Lines<Name>;
  };
  return {
    times: points.times,
    stepMs,
    values: lines(ROLLED.mean),
    min: lines(ROLLED.min),
    max: lines(ROLLED.max),
    newestAtMs: times.at(-1) ?? null,
  };
}

/** `series` lies within the range. Each of its fields has one column, or has been rolled up. */
export function chartOf<Name extends string>(series: Series, range: ChartRange, stepMs: number): Chart<Name> {
  return draw(series.times, rollUp(series, stepMs), range, stepMs);
}

/** The chart of a series that comes in parts, of which only one is held at a time. */
export async function chartOfParts(parts: AsyncIterable<Series> | Iterable<Series>, range: ChartRange): Promise<Chart> {
  const stepMs = stepOf(range);
  const sampled: Stretch[] = [];
  const rolled: Stretch[] = [];
  for await (const part of parts) {
    sampled.push(stretchOf({ times: part.times, fields: new Map() }));
    rolled.push(stretchOf(rollUp(part, stepMs)));
  }
  return draw(joinStretches(sampled).times, rollUp(joinStretches(rolled), stepMs), range, stepMs);
}
