import type { Command } from "commander";
import { formatCount } from "@/lib/model/format";
import type { Round } from "@/lib/recording/format";
import { type Flags, loadConfigWithSources, parseDuration, withSourceOptions } from "../options";

async function record(flags: Flags & { for: string; out: string }): Promise<void> {
  const [config, forMs, { createSources }, { pollRounds }, { writeRecording }] = await Promise.all([
    loadConfigWithSources(flags),
    parseDuration("--for", flags.for),
    import("@/lib/sources"),
    import("@/lib/sources/rounds"),
    import("@/lib/recording/write"),
  ]);
  const interrupted = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupted.abort());
  const failed = new Set<string>();

  async function* rounds(): AsyncGenerator<Round> {
    const sources = await createSources(config);
    console.error(`Recording to ${flags.out} for ${flags.for}. Ctrl-C ends it early and keeps the file.`);
    for await (const round of pollRounds(sources, { intervalMs: config.interval, forMs, signal: interrupted.signal })) {
      for (const { source, error } of round) {
        if (error === undefined || failed.has(source)) continue;
        failed.add(source);
        console.error(`${source}: ${error}`);
      }
      yield round;
    }
  }

  const written = await writeRecording(flags.out, rounds());
  if (written.full)
    console.error(
      "The recording has reached the largest size that can be replayed, and ends here. For a longer time, raise --interval or record fewer sources.",
    );
  console.log(`Saved ${formatCount(written.rounds, "poll")} to ${flags.out}.`);
  if (failed.size > 0 || written.full) process.exitCode = 2;
}

export function addRecord(program: Command): void {
  withSourceOptions(program.command("record"))
    .description("save what the sources show for a while, to replay later")
    .option("--for <duration>", "how long to record", "10m")
    .requiredOption("--out <file>", "a new file, such as incident.ndjson.gz")
    .action(record);
}
