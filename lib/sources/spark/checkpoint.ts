import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { inputsOf, quoteOffsets } from "./offsets";
import type { Batch } from "./reads";

/** A batch's offsets are written before it runs, so those of the last committed batch are what has been processed. */
export async function readLastBatch(folder: string): Promise<Batch> {
  const batches = (await readdir(join(folder, "commits"))).filter((name) => /^\d+$/.test(name)).map(Number);
  if (batches.length === 0) return { inputs: [] };
  const file = join(folder, "offsets", String(Math.max(...batches)));
  const [version, settings, ...sources] = (await readFile(file, "utf8")).split(/\r?\n/);
  if (version !== "v1") throw new Error("its offsets are not in layout v1, the only one that we read");
  return {
    atMs: JSON.parse(settings || "{}").batchTimestampMs,
    inputs: sources.filter((line) => line.startsWith("{")).flatMap((line) => inputsOf(JSON.parse(quoteOffsets(line)))),
  };
}
