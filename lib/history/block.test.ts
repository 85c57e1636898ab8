import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeBlock, openBlock, seriesIn } from "./block";
import { nearEnd, offsetColumns, setOffsets, splitOffsets } from "./offsets";
import { joinStretches, stretchOf } from "./series";

const seeded = { seed: 7, numRuns: 300 };
const NONE = Number.NaN;

function seriesOf(times, fields) {
  const entries = Object.entries(fields).map(([name, values]) => [name, Float64Array.from(values)]);
  return { times: Float64Array.from(times), fields: new Map(entries) };
}

const joinSeries = (parts) => joinStretches(parts.map(stretchOf));
const stored = (series) => seriesIn([openBlock(encodeBlock([["s", series]]).body)], "s");
const storedColumn = (values) => [...stored(seriesOf(values.keys(), { v: values })).fields.get("v")];

test("whole numbers of any size, and missing ones, come back exactly", () => {
  const value = fc.oneof(fc.integer({ min: -3, max: 3 }), fc.integer(), fc.maxSafeInteger(), fc.constant(NONE));
  const narrow = fc.oneof(fc.integer({ min: -(2 ** 49) + 1, max: 2 ** 49 - 1 }), fc.constant(0));
  const columns = [value, narrow].map((each) => fc.array(each, { minLength: 1, maxLength: 200, size: "max" }));
  fc.assert(
    fc.property(fc.oneof(...columns), (values) => void expect(storedColumn(values)).toEqual(values)),
    seeded,
  );
});

test("offsets that rest, creep, jump and go missing come back exactly", () => {
  const growth = fc.oneof(fc.constant(0), fc.nat(5), fc.nat(100_000), { arbitrary: fc.integer(), weight: 1 });
  const steps = fc.array(fc.tuple(growth, fc.nat(20), fc.nat(30)), { minLength: 1, maxLength: 40 });
  const check = (runs) => {
    let offset = 2 ** 40;
    const values = runs.flatMap(([by, repeats, chance]) =>
      Array.from({ length: repeats + 1 }, () => {
        offset += by;
        return chance === 0 ? NONE : offset;
      }),
    );
    expect(storedColumn(values)).toEqual(values);
  };
  fc.assert(fc.property(steps, check), seeded);
});

test("a fraction keeps four significant digits, and loses no more when it is stored again", () => {
  const value = fc.integer({ min: -1e9, max: 1e9 }).chain((n) => fc.nat(11).map((power) => n / 10 ** power));
  const check = (values) => {
    const alone = values.map((each) => storedColumn([each])[0]);
    for (const [at, each] of values.entries()) {
      expect(Math.abs(alone[at] - each)).toBeLessThanOrEqual(Math.max(5.01e-7, 5.01e-4 * Math.abs(each)));
    }
    expect(storedColumn(alone)).toEqual(alone);
  };
  fc.assert(fc.property(fc.array(value, { minLength: 1, maxLength: 20 }), check), seeded);
});

test("an infinite watermark is stored as missing", () => {
  expect(storedColumn([-Infinity, 5, Infinity])).toEqual([NONE, 5, NONE]);
});

test("all 64 bits of an offset survive", () => {
  const check = (base, growth) => {
    const polls = [base, base + BigInt(growth)].map((offset, atMs) => {
      const series = seriesOf([atMs], {});
      setOffsets(series, "end", splitOffsets(BigInt64Array.of(-1n, offset)), 0, 2);
      return stored(series);
    });
    const [unknown, end] = offsetColumns(stored(joinSeries(polls)), "end");
    expect([...nearEnd(unknown, unknown)]).toEqual([NONE, NONE]);
    const [first, second] = nearEnd(end, end);
    expect(second - first).toBe(growth);
    expect((BigInt(end.high?.[0] || 0) << 48n) + BigInt(end.low[0])).toBe(base);
  };
  const bases = fc.oneof(fc.bigInt(0n, 2n ** 63n - 2n ** 31n), fc.constant(2n ** 48n - 1n), fc.bigInt(0n, 2n ** 40n));
  fc.assert(fc.property(bases, fc.nat(), check), seeded);
});

test("any text can name a subject or a field", () => {
  const names = ["__proto__", "", 'a"b\0', "\ud800", "заказы"];
  const block = openBlock(
    encodeBlock(
      names.map((name, at) => [name, { times: Float64Array.of(1), fields: new Map([[name, Float64Array.of(at)]]) }]),
    ).body,
  );
  expect(names.map((name) => seriesIn([block], name).fields.get(name)[0])).toEqual([0, 1, 2, 3, 4]);
  expect(block.stretch("other")).toBeUndefined();
});

test("a reader that wants one field gets it whole, and is spared those after it", () => {
  const block = openBlock(encodeBlock([["s", seriesOf([1, 2], { a: [1, 2], b: [3, 4], c: [5, 6] })]]).body);
  expect(joinStretches([block.stretch("s", "b")])).toEqual(seriesOf([1, 2], { a: [1, 2], b: [3, 4] }));
});

test("a partition that is added later is missing before, and a clock that was set back leaves samples in order", () => {
  const joined = joinSeries([seriesOf([10, 30], { end: [1, 3] }), seriesOf([20], { end: [2, 7], size: [5] })]);
  expect(joined).toEqual(seriesOf([10, 20, 30], { end: [1, 2, 3, NONE, 7, NONE], size: [NONE, 5, NONE] }));
});

// Stores hold these bytes. If this fails, add a version and keep reading this one.
const VERSION_1 =
  "AWwAAABoAAAAQ0MFgKptt9kD4hSU6YQBwWABQOWcMFII0IjDEPSiEIfBsEIcBicKcRjQ8TGVJAgfHPgP/INBwoKAs0GcGqa+mAyVIRg0EPgPAAAAAAAA0EMAAAAAAADwPwAAAAAAAABAAAAAAAAACEAnAAAAW1sidDpjOm9yZGVycyJdLFsiZW5kIiwic2hhcmUiLCJodWdlIl1dAAAA";

test("the bytes of version 1 never change", () => {
  const series = seriesOf(
    [0, 10_003, 19_998, 30_001, 40_000].map((ms) => 1_767_225_600_000 + ms),
    {
      end: [5e12, 5e12 + 1012, 5e12 + 1987, 5e12 + 3001, 5e12 + 9e9, 7, 7, 7, 9, 9],
      share: [0.25, NONE, 0.5125, NONE, 1],
      huge: [2 ** 62, 1, 2, 3, NONE],
    },
  );
  const block = encodeBlock([["t:c:orders", series]]);
  expect(block).toMatchObject({ fromMs: 1_767_225_600_000, toMs: 1_767_225_640_000 });
  expect(Buffer.from(block.body).toString("base64")).toBe(VERSION_1);
  expect(seriesIn([openBlock(Buffer.from(VERSION_1, "base64"))], "t:c:orders")).toEqual(series);
});

test("a block of a later version is refused by name", () => {
  expect(() => openBlock(Uint8Array.of(2, 0, 0, 0, 0))).toThrow(/format 2.*newer version/);
});
