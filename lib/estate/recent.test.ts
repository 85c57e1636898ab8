import fc from "fast-check";
import { expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS } from "@/lib/model/units";
import { remember, samplesOf } from "./recent";

const lastHour = (samples) => samples.reduce((before, sample) => remember(before, sample), undefined);

test("two hours of polls leave the last 30, and one a minute back to an hour ago", () => {
  const polls = Array.from({ length: 720 }, (_, poll) => ({ atMs: poll * 10_000, lag: poll }));
  const kept = lastHour(polls);
  const minutes = polls.slice(360, -30).filter(({ atMs }) => atMs % MINUTE_MS === 0);
  expect(samplesOf(kept)).toEqual([...minutes, ...polls.slice(-30)]);
  expect(samplesOf(kept, MINUTE_MS)).toEqual(polls.slice(-7));
  expect(kept.older.rows.length).toBeLessThanOrEqual(2 * 60);
});

test("a sample comes back as it was, with its unknown figures absent and none older than an hour", () => {
  const figure = fc.double({ noNaN: true, noDefaultInfinity: true });
  const figures = fc.record({ lag: figure, busyShare: figure, restarts: fc.nat(1) }, { requiredKeys: [] });
  const check = (polls) => {
    let atMs = 0;
    const samples = polls.map(([minutes, known]) => {
      atMs += minutes * MINUTE_MS;
      return { atMs, ...known };
    });
    expect(samplesOf(lastHour(samples))).toStrictEqual(samples.filter((sample) => sample.atMs > atMs - HOUR_MS));
  };
  const polls = fc.array(fc.tuple(fc.constantFrom(1, 1, 1, 2, 3), figures), { maxLength: 90, size: "max" });
  fc.assert(fc.property(polls, check), { seed: 7 });
});
