import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { bytesIn, scratchFolder } from "@/lab/folders";
import { freePort } from "@/lab/ports";
import { runProcess, startProcess } from "@/lab/process";
import { ensureProgram } from "@/lab/programs";
import { DAY_MS, SECOND_MS } from "@/lib/model/units";
import { type Contender, getJson } from "./contender";
import { POLL_MS, START_MS, type Stream } from "./workload";

/** The steps that Streamgauge gives these two charts. */
const STEP_SECONDS = { offsets: 173, sums: 300 };

/** Its samples fall exactly on the beat, which is its best case. */
function writeOpenMetrics(file: string, streams: Stream[]): void {
  const write = (name: string, values: Float64Array): void => {
    const lines = [...values].map((value, poll) => `${name} ${value} ${(START_MS + poll * POLL_MS) / SECOND_MS}\n`);
    appendFileSync(file, lines.join(""));
  };
  for (const { topic, group, ends, commits, lag } of streams) {
    for (const [partition, end] of ends.entries()) {
      write(`end{topic="${topic}",partition="${partition}"}`, end);
      write(`committed{group="${group}",topic="${topic}",partition="${partition}"}`, commits[partition]);
    }
    write(`lag{group="${group}"}`, lag);
  }
  appendFileSync(file, "# EOF\n");
}

/** Holds the day in one fully compacted block, with no head and no log to count. */
export async function startPrometheus(streams: Stream[]): Promise<Contender> {
  const command = await ensureProgram("prometheus");
  const folder = scratchFolder("prometheus");
  const [samples, data, settings] = ["samples.txt", "data", "prometheus.yml"].map((name) => join(folder, name));
  writeOpenMetrics(samples, streams);
  const backfill = ["tsdb", "create-blocks-from", "--max-block-duration=54h", "openmetrics", samples, data];
  await runProcess({ name: "promtool", command: join(dirname(command), "promtool"), args: backfill });
  rmSync(samples);
  const bytes = await bytesIn(data);

  writeFileSync(settings, "");
  const address = `127.0.0.1:${await freePort()}`;
  const args = [`--config.file=${settings}`, `--storage.tsdb.path=${data}`, `--web.listen-address=${address}`];
  const server = startProcess({ name: "prometheus", command, args });
  await server.waitUntil("Prometheus", async () => (await fetch(`http://${address}/-/ready`)).ok);

  const chart = async (query: string, step: number): Promise<number[]> => {
    const [start, end] = [START_MS, START_MS + DAY_MS + step * SECOND_MS].map((ms) => String(ms / SECOND_MS));
    const search = new URLSearchParams({ query, start, end, step: String(step) });
    const { data } = await getJson<{ data: { result: { values: [number, string][] }[] } }>(
      `http://${address}/api/v1/query_range?${search}`,
    );
    return data.result[0].values.map(([, value]) => Number(value));
  };
  return {
    name: `Prometheus ${/version=([\d.]+)/.exec(server.log())?.[1]}`,
    bytes,
    fromOffsets: ({ topic, group }) =>
      chart(`sum(end{topic="${topic}"}) - sum(committed{group="${group}"})`, STEP_SECONDS.offsets),
    fromSums: ({ group }) => chart(`max_over_time(lag{group="${group}"}[${STEP_SECONDS.sums}s])`, STEP_SECONDS.sums),
    stop: server.stop,
  };
}
