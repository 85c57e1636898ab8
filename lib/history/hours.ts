import { HOUR_MS } from "@/lib/model/units";
import { joinStretches, type Series, type Stretch, within } from "./series";

export interface Span {
  fromMs: number;
  toMs: number;
}

/** The part of a subject's samples that lies in a span. Stretches outside it are not decoded. */
export function seriesDuring(stretches: Stretch[], { fromMs, toMs }: Span, spent?: Series): Series {
  const inSpan = stretches.filter(({ times }) => times[0] <= toMs && times[times.length - 1] >= fromMs);
  return within(joinStretches(inSpan, spent), fromMs, toMs);
}

/**
 * A subject's samples an hour at a time, oldest first. A day of 1,000 partitions would take 70 MB a
 * field at once, and an hour is what a sealed block holds. Each hour's fields overwrite those of the one before.
 */
export function* hourByHour(stretches: Stretch[], { fromMs, toMs }: Span): Iterable<Series> {
  const firstMs = stretches.reduce((first, { times }) => Math.min(first, times[0]), Number.POSITIVE_INFINITY);
  const lastMs = stretches.reduce((last, { times }) => Math.max(last, times[times.length - 1]), 0);
  const untilMs = Math.min(toMs, lastMs);
  let hour: Series | undefined;
  for (let startMs = Math.max(fromMs, firstMs); startMs <= untilMs; ) {
    const nextMs = (Math.floor(startMs / HOUR_MS) + 1) * HOUR_MS;
    hour = seriesDuring(stretches, { fromMs: startMs, toMs: Math.min(untilMs, nextMs - 1) }, hour);
    if (hour.times.length > 0) yield hour;
    startMs = nextMs;
  }
}
