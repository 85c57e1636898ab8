import fc from "fast-check";
import { expect, test } from "vitest";
import { chartOf, chartOfParts, stepOf } from "./chart";
import { hourByHour } from "./hours";
import { shardOf } from "./layout";
import { partitionLag, totalLag, writeRates } from "./partitions";
import { rollUp } from "./rollup";
import { stretchOf, within } from "./series";

const NONE = Number.NaN;

function seriesOf(seconds, fields = { lag: seconds }) {
  const entries = Object.entries(fields).map(([name, values]) => [name, Float64Array.from(values)]);
  return { times: Float64Array.from(seconds, (second) => second * 1000), fields: new Map(entries) };
}

const every = (step, from, to) => Array.from({ length: (to - from) / step + 1 }, (_, at) => from + at * step);

function drawn(series, toSeconds = series.times.at(-1) / 1000, points = undefined) {
  const range = { fromMs: 0, toMs: toSeconds * 1000, points };
  return chartOf(series, range, stepOf(range));
}

/** The samples that a null follows. */
function gapsAfter(seconds, toSeconds = undefined) {
  const { lag } = drawn(seriesOf(seconds), toSeconds).values;
  return lag.filter((value, at) => value !== null && lag[at + 1] === null);
}

test.each([
  { name: "steady polls", seconds: every(10, 0, 300), want: [] },
  { name: "polls with jitter", seconds: [0, 9, 21, 30, 42, 49, 61, 70], want: [] },
  { name: "one missed poll", seconds: [...every(10, 0, 100), ...every(10, 120, 200)], want: [100] },
  {
    name: "a lone poll in an outage",
    seconds: [...every(10, 0, 100), 700, ...every(10, 1300, 1400)],
    want: [100, 700],
  },
  { name: "a change of interval", seconds: [...every(60, 0, 600), ...every(10, 610, 700)], want: [] },
  { name: "a collector that has stopped", seconds: every(10, 0, 100), to: 400, want: [100] },
  { name: "the wait for the next poll", seconds: every(10, 0, 100), to: 109, want: [] },
])("gaps with $name", ({ seconds, to, want }) => expect(gapsAfter(seconds, to)).toEqual(want));

test("a day has about 500 points, keeps a peak of one poll and says how fresh it is", () => {
  const seconds = every(10, 0, 86_390);
  const chart = drawn(seriesOf(seconds, { lag: seconds.map((second) => (second === 40_000 ? 9000 : 10)) }), 86_400);
  expect(chart.times.length).toBe(500);
  expect(Math.max(...chart.max.lag)).toBe(9000);
  expect(new Set(chart.min.lag)).toEqual(new Set([10]));
  expect(chart.newestAtMs).toBe(86_390_000);
});

test("a figure that was unknown is null, and one that was never known has no line", () => {
  expect(drawn(seriesOf([0, 10, 20], { lag: [0, NONE, 2], heap: [NONE, NONE, NONE] })).values).toEqual({
    lag: [0, null, 2],
  });
});

test("a range with no samples has no lines", () => {
  expect(drawn(seriesOf([], {}), 3600)).toMatchObject({ values: {}, newestAtMs: null });
});

test("a rollup of rollups equals a rollup of the samples", () => {
  const check = (values) => {
    const series = seriesOf([...values.keys()], { v: values });
    const [twice, once] = [rollUp(rollUp(series, 4000), 20_000), rollUp(series, 20_000)];
    const shown = ({ times, fields }) => [times, [...fields.get("v")].map((value) => value.toPrecision(9))];
    expect(shown(twice)).toEqual(shown(once));
  };
  const values = fc.array(fc.oneof(fc.nat(1000), fc.constant(NONE)), { maxLength: 90, size: "max" });
  fc.assert(fc.property(values, check), { seed: 7 });
});

test("lag leaves out deleted offsets, is never negative, and is unknown without a commit or an end", () => {
  const seconds = [0, 10, 20, 30, 40];
  const topic = seriesOf(seconds, { start: [0, 90, NONE, 0, 0], end: [100, 100, 100, NONE, 100] });
  const lag = partitionLag(seriesOf(seconds, { t: [NONE, 60, 60, 60, 105] }), new Map([["t", topic]]));
  expect([...lag.fields.get("t/0")]).toEqual([NONE, 10, 40, NONE, 0]);
});

test("lag is unknown at a poll that stored no end for its topic", () => {
  const topic = seriesOf([0, 20, 25], { start: [0, 0, 0], end: [100, 120, 125] });
  const lagOn = (stored) => partitionLag(seriesOf([0, 10, 20], { t: [60, 60, 60] }), new Map([["t", stored]])).fields;
  expect([...lagOn(topic).get("t/0")]).toEqual([40, NONE, 60]);
  expect(lagOn(seriesOf([], {})).size).toBe(0);
});

/** The same polls as one part, and cut in two at each place. */
function* inParts(series) {
  yield [series];
  for (const atMs of series.times.slice(1)) yield [within(series, 0, atMs - 1), within(series, atMs, Infinity)];
}

test("a group's lag does not dip while a partition cannot be read", async () => {
  const lags = seriesOf([0, 10, 20, 30], { a: [1, 1, 1, 1], b: [NONE, 50, NONE, 50], never: [NONE, NONE, NONE, NONE] });
  for (const parts of inParts(lags)) expect([...(await totalLag(parts)).fields.get("lag")]).toEqual([1, 51, NONE, 51]);
});

test("a group's lag is unknown through a whole hour in which a partition cannot be read", async () => {
  const hours = [seriesOf([0], { a: [1], b: [2] }), seriesOf([3600], { a: [1] }), seriesOf([7200], { a: [1], b: [3] })];
  expect([...(await totalLag(hours)).fields.get("lag")]).toEqual([3, NONE, 4]);
});

test("write rates go on from hour to hour, and a recreated topic has no negative one", () => {
  for (const parts of inParts(seriesOf([0, 10, 20, 30], { end: [100, 150, 5, 25] }))) {
    expect([...writeRates(parts)].flatMap(({ fields }) => [...fields.get("0")])).toEqual([NONE, 5, NONE, 2]);
  }
});

test("an hour's memory can be used again without spoiling the next hour's rate or a partition that it lacks", () => {
  const polls = [
    seriesOf([0], { end: [0, 5] }),
    seriesOf([3600], { end: [3600, 5] }),
    seriesOf([7200], { end: [10_800] }),
  ];
  const rates = writeRates(hourByHour(polls.map(stretchOf), { fromMs: 0, toMs: Infinity }));
  expect(Array.from(rates, ({ fields }) => [...fields.values()].map(([rate]) => rate))).toEqual([
    [NONE, NONE],
    [1, 0],
    [2, NONE],
  ]);
});

test("a chart that is drawn an hour at a time equals that of the whole", async () => {
  const poll = fc.tuple(fc.constantFrom(10, 10, 600, 4000), fc.oneof(fc.nat(1000), fc.constant(NONE)));
  const check = async (polls, cut, fromSeconds) => {
    const seconds = polls.map((_, at) => polls.slice(0, at + 1).reduce((sum, [pause]) => sum + pause, 0));
    const series = seriesOf(seconds, { lag: polls.map(([, lag]) => lag) });
    const range = { fromMs: fromSeconds * 1000, toMs: 20_000_000, points: 7 };
    const stretches = [within(series, cut * 1000 + 1, Infinity), within(series, 0, cut * 1000)]
      .filter(({ times }) => times.length > 0)
      .map(stretchOf);
    const whole = chartOf(within(series, range.fromMs, range.toMs), range, stepOf(range));
    const { values, ...rest } = await chartOfParts(hourByHour(stretches, range), range);
    expect({ ...rest, values: whole.values }).toEqual(whole);
    expect(values.lag).toEqual(whole.values.lag?.map((mean) => mean && expect.closeTo(mean, 5)));
  };
  const polls = fc.array(poll, { maxLength: 40, size: "max" });
  await fc.assert(fc.asyncProperty(polls, fc.nat(20_000), fc.nat(5000), check), { seed: 7 });
});

test("a subject's shards never change", () => {
  expect([shardOf("p:orders", 0), shardOf("p:orders", 2)]).toEqual([57, 121]);
});
