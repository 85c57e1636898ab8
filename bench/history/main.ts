import assert from "node:assert/strict";
import { median } from "simple-statistics";
import { formatBytes } from "@/lib/model/format";
import type { Contender } from "./contender";
import { startPrometheus } from "./prometheus";
import { startStreamgauge } from "./streamgauge";
import { dayOfOffsets, POLLS } from "./workload";

const TOPICS = 10;
const PARTITIONS = 50;
const WARM_ROUNDS = 10;
const TIMED_ROUNDS = 30;

const streams = dayOfOffsets(TOPICS, PARTITIONS);
const contenders = [await startStreamgauge(streams), await startPrometheus(streams)];
const [ours, theirs] = contenders;

for (const stream of streams) {
  const peak = Math.max(...stream.lag);
  for (const chart of [ours.fromOffsets, ours.fromSums, theirs.fromSums])
    assert.equal(Math.max(...(await chart(stream))), peak);
  // This chart takes one sample in each step, and so may miss the peak.
  const lags = new Set(stream.lag);
  assert((await theirs.fromOffsets(stream)).every((lag) => lags.has(lag)));
}

/** The two take turns, so that both meet the same load on the machine. */
async function medianMs(chart: keyof Pick<Contender, "fromOffsets" | "fromSums">): Promise<number[]> {
  const timings: number[][] = contenders.map(() => []);
  for (let round = 0; round < WARM_ROUNDS + TIMED_ROUNDS; round++) {
    for (const stream of streams) {
      for (const [at, contender] of contenders.entries()) {
        const startedAt = performance.now();
        await contender[chart](stream);
        if (round >= WARM_ROUNDS) timings[at].push(performance.now() - startedAt);
      }
    }
  }
  return timings.map(median);
}

function row([our, their]: number[], show: (value: number) => string): Record<string, string> {
  return { [ours.name]: show(our), [theirs.name]: show(their), ratio: `${(their / our).toFixed(2)}x` };
}

const samples = 2 * TOPICS * PARTITIONS * POLLS;
const inMs = (ms: number): string => `${ms.toFixed(2)} ms`;
console.log(
  `One day of ${samples.toLocaleString("en-US")} offset samples; a chart is of one group on ${PARTITIONS} partitions.`,
);
console.table({
  disk: row([ours.bytes, theirs.bytes], (bytes) => `${formatBytes(bytes)}, ${(bytes / samples).toFixed(2)} B a sample`),
  "lag chart from offsets": row(await medianMs("fromOffsets"), inMs),
  "lag chart from sums": row(await medianMs("fromSums"), inMs),
});
await Promise.all(contenders.map((contender) => contender.stop()));
