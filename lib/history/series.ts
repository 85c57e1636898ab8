/** What is stored of one subject: a pipeline, a topic or a group. */
export interface Series {
  /** When each sample was taken, oldest first. */
  times: Float64Array;
  /**
   * A field has one or more columns, such as one for each partition, laid one after another.
   * Each is as long as `times`. NaN is missing.
   */
  fields: Map<string, Float64Array>;
}

export function columnsOf(series: Series, field: string): Float64Array[] {
  const values = series.fields.get(field);
  const { length } = series.times;
  const count = values && length > 0 ? values.length / length : 0;
  return Array.from({ length: count }, (_, index) =>
    (values as Float64Array).subarray(index * length, (index + 1) * length),
  );
}

/** A series of `count` samples, in which `copy` fills each column from the old one. */
function reshaped(
  series: Series,
  count: number,
  copy: (column: Float64Array, target: Float64Array, at: number) => void,
): Series {
  const { length } = series.times;
  const reshape = (values: Float64Array): Float64Array => {
    const target = new Float64Array((values.length / length) * count);
    for (let from = 0, at = 0; from < values.length; from += length, at += count)
      copy(values.subarray(from, from + length), target, at);
    return target;
  };
  return {
    times: reshape(series.times),
    fields: new Map([...series.fields].map(([name, values]) => [name, reshape(values)])),
  };
}

function inOrder(series: Series): Series {
  const { times } = series;
  // Only a late poll, or a clock that was set back, leaves them out of order.
  if (times.every((time, index) => index === 0 || times[index - 1] <= time)) return series;
  const order = [...times.keys()].sort((a, b) => times[a] - times[b]);
  return reshaped(series, times.length, (column, target, at) =>
    target.set(
      order.map((index) => column[index]),
      at,
    ),
  );
}

/** The series as of other times. It is missing at those that it lacks. */
export function atTimes(series: Series, times: Float64Array): Series {
  const own = series.times;
  if (own.length === times.length && own.every((time, index) => time === times[index])) return series;
  const indexOf = new Map(Array.from(own, (time, index) => [time, index]));
  const indexes = Array.from(times, (time) => indexOf.get(time) ?? own.length);
  const copy = (column: Float64Array, target: Float64Array, at: number): void =>
    target.set(
      indexes.map((index) => column[index] ?? Number.NaN),
      at,
    );
  return { times, fields: own.length > 0 ? reshaped(series, times.length, copy).fields : new Map() };
}

/** A run of one subject's samples that can write itself straight into a longer series. */
export interface Stretch {
  times: Float64Array;
  /** `fieldOf` gives a field of that series, whose columns are `stride` long. */
  copyInto(fieldOf: (name: string, columns: number) => Float64Array, offset: number, stride: number): void;
}

export function stretchOf({ times, fields }: Series): Stretch {
  const { length } = times;
  return {
    times,
    copyInto(fieldOf, offset, stride) {
      for (const [name, values] of fields) {
        const target = fieldOf(name, values.length / length);
        for (let from = 0, to = offset; from < values.length; from += length, to += stride) {
          target.set(values.subarray(from, from + length), to);
        }
      }
    },
  };
}

/**
 * A field or partition that a stretch lacks is missing there. The result may take over the memory of
 * `spent`, a series that is no longer read.
 */
export function joinStretches(stretches: Stretch[], spent?: Series): Series {
  const parts = stretches.filter(({ times }) => times.length > 0).sort((a, b) => a.times[0] - b.times[0]);
  const total = parts.reduce((sum, { times }) => sum + times.length, 0);
  const joined: Series = { times: new Float64Array(total), fields: new Map() };
  const fieldOf = (name: string, columns: number): Float64Array => widened(joined, name, columns * total, spent);
  let offset = 0;
  for (const part of parts) {
    joined.times.set(part.times, offset);
    part.copyInto(fieldOf, offset, total);
    offset += part.times.length;
  }
  return inOrder(joined);
}

function widened({ fields }: Series, name: string, length: number, spent?: Series): Float64Array {
  const present = fields.get(name);
  if (present && present.length >= length) return present;
  const spare = present ? undefined : spent?.fields.get(name)?.buffer;
  const fits = spare && spare.byteLength >= length * Float64Array.BYTES_PER_ELEMENT;
  const wider = (fits ? new Float64Array(spare, 0, length) : new Float64Array(length)).fill(Number.NaN);
  if (present) wider.set(present);
  fields.set(name, wider);
  return wider;
}

export function within(series: Series, fromMs: number, toMs: number): Series {
  const { times } = series;
  const first = times.findIndex((time) => time >= fromMs);
  const count = first < 0 ? 0 : Math.max(0, times.findLastIndex((time) => time <= toMs) + 1 - first);
  if (count === times.length) return series;
  return reshaped(series, count, (column, target, at) => target.set(column.subarray(first, first + count), at));
}
