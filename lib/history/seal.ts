import { groupBy } from "@/lib/model/group-by";
import { type EncodedBlock, encodeBlock, openBlock, seriesIn } from "./block";
import { type Family, STAGES, shardOf } from "./layout";
import { rollUp } from "./rollup";
import type { Series } from "./series";

export interface BlockRow extends EncodedBlock {
  family: Family;
  stage: number;
  shard: number;
}

/** The blocks of one stage for some subjects. It asks for one series at a time, so few are in memory at once. */
export function packBlocks(
  family: Family,
  stage: number,
  subjects: Iterable<string>,
  seriesOf: (subject: string) => Series,
): BlockRow[] {
  const shards = groupBy(subjects, (subject) => shardOf(subject, stage));
  function* entries(names: string[]): Iterable<[string, Series]> {
    for (const name of names) yield [name, seriesOf(name)];
  }
  return [...shards].map(([shard, names]) => ({ family, stage, shard, ...encodeBlock(entries(names)) }));
}

/** What replaces some open blocks: their merger at the next stage and, where that seals gauges, its rollup. */
export function mergeBlocks(family: Family, stage: number, bodies: Uint8Array[]): BlockRow[] {
  const blocks = bodies.map(openBlock);
  const subjects = new Set(blocks.flatMap((block) => block.subjects));
  const seals = STAGES[stage + 1].mergeSpanMs === undefined;
  const rollupMs = family === "gauges" && seals ? STAGES[stage + 2]?.resolutionMs : undefined;
  const rollups = new Map<string, Series>();
  const merged = packBlocks(family, stage + 1, subjects, (subject) => {
    const series = seriesIn(blocks, subject);
    if (rollupMs) rollups.set(subject, rollUp(series, rollupMs));
    return series;
  });
  return [...merged, ...packBlocks(family, stage + 2, rollups.keys(), (subject) => rollups.get(subject) as Series)];
}
