import { expect, test } from "vitest";
import { type Reads, trackReads } from "./reads";

const batchAt = (second, ...positions) => ({
  atMs: second * 1000,
  inputs: positions.map((position, partition) => ({ topic: "t", partition, position: BigInt(position) })),
});

/** Polls every 10 s. `seenAt` gives the last finished batch and the driver's gauge. */
function polled(seconds, seenAt) {
  let reads: Reads | undefined;
  return Array.from({ length: seconds / 10 + 1 }, (_, poll) => {
    const [batch, gauge] = seenAt(poll * 10);
    reads = trackReads(reads, batch, gauge, poll * 10_000);
    return reads;
  });
}
const rates = (all) => all.map(({ perSecond }) => perSecond);
/** Of 100 records a second. */
const lastBatch = (second, trigger) => {
  const triggered = second - (second % trigger);
  return batchAt(triggered, 100 * triggered);
};

test.each([1, 15, 60])("with a batch every %i s, a steady input reads as steady at each poll", (trigger) => {
  expect(new Set(rates(polled(300, (second) => [lastBatch(second, trigger), 100])))).toEqual(new Set([100]));
});

test("with no gauge, the rate is unknown until the second batch", () => {
  const seen = rates(polled(40, (second) => [lastBatch(second, 30)]));
  expect(seen).toEqual([undefined, undefined, undefined, 100, 100]);
});

test("a batch that hangs reads nothing after two intervals, though the gauge repeats the one before", () => {
  const seen = rates(polled(80, (second) => [lastBatch(Math.min(second, 20), 20), 100]));
  expect(seen).toEqual([100, 100, 100, 100, 100, 100, 100, 0, 0]);
});

test("a query that hung long before we came has no known rate", () => {
  expect(rates(polled(10, () => [batchAt(-3600, 5), 100]))).toEqual([undefined, undefined]);
});

test("a trigger that finds no input ends the rate at once", () => {
  const seen = rates(polled(40, (second) => [lastBatch(Math.min(second, 20), 20), second < 40 ? 100 : 0]));
  expect(seen).toEqual([100, 100, 100, 100, 0]);
});

test.each([
  ["a new partition", [batchAt(0, 10), batchAt(10, 20, 9000), batchAt(20, 30, 9001)], [0, 10, 21]],
  ["a start from earlier offsets", [batchAt(0, 900), batchAt(10, 5), batchAt(20, 15)], [0, 0, 10]],
  ["a report that trails the folder", [batchAt(10, 20), batchAt(0, 10), batchAt(20, 30)], [0, 0, 10]],
])("%s makes the count neither jump nor drop", (_name, batches, counts) => {
  expect(polled(20, (second) => [batches[second / 10]]).map(({ count }) => count)).toEqual(counts);
});
