import type { JobSnapshot } from "@/lib/model/job";
import { STREAMS_INTERNAL_TOPIC } from "@/lib/model/streams-topics";
import type { Attribute, InstanceReadings, Reading } from "./readings";

/** `KafkaStreams.State`, by its ordinal. */
const CLIENT_STATES = ["starting", "running", "running", "cancelled", "cancelled", "failed", "failed"] as const;

function readingsOf({ readings }: InstanceReadings, attribute: Attribute): Reading[] {
  // A processor node repeats some of its thread's attributes.
  const repeats = ({ tags }: Reading): boolean => Boolean(tags.processor_node_id) && !tags.topic;
  return readings.filter((reading) => reading.attribute === attribute && !repeats(reading));
}

function sumOf(
  instances: InstanceReadings[],
  attribute: Attribute,
  counts: (reading: Reading) => boolean = () => true,
): number | undefined {
  const readings = instances.flatMap((instance) => readingsOf(instance, attribute)).filter(counts);
  return readings.length === 0 ? undefined : readings.reduce((sum, { value }) => sum + value, 0);
}

/** Each store repeats a cache that it shares, so equal figures within one instance are one cache. */
function cacheBytes(instance: InstanceReadings): number {
  const storeOf = ({ tags }: Reading): string => JSON.stringify(Object.entries(tags).sort());
  const capacities = new Map(
    readingsOf(instance, "block_cache_capacity").map((reading) => [storeOf(reading), reading.value]),
  );
  const caches = new Map(
    readingsOf(instance, "block_cache_usage").map((usage) => [
      `${capacities.get(storeOf(usage))} ${usage.value}`,
      usage.value,
    ]),
  );
  return [...caches.values()].reduce((sum, bytes) => sum + bytes, 0);
}

/** By default a thread is named `{application.id}-{process UUID}-StreamThread-{n}`. */
export function applicationIdOf(instances: InstanceReadings[]): string | undefined {
  const tags = instances.flatMap(({ readings }) => readings.map((reading) => reading.tags));
  const stated = tags.find((tag) => tag.application_id)?.application_id;
  return (
    stated ??
    tags
      .map(({ thread_id = "" }) => /^(.+)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}-/.exec(thread_id)?.[1])
      .find(Boolean)
  );
}

/** Which counter tells the records read, each once. */
export type ReadCounter = "topics" | "threads";

/**
 * A thread counts a record again after each repartition topic, so its counter serves only with one sub-topology. Those
 * by topic came with Kafka 3.3. Tasks and their metrics come and go in a rebalance, which must not change the choice.
 */
export function readCounterOf(instances: InstanceReadings[], before: ReadCounter | undefined): ReadCounter | undefined {
  const byTopic = sumOf(instances, "records_consumed", ({ tags }) => Boolean(tags.topic));
  if (before === "topics" || byTopic !== undefined) return "topics";
  const tasks = instances.flatMap(({ readings }) => readings.flatMap(({ tags }) => tags.task_id?.match(/^\d+/) ?? []));
  return new Set(tasks).size > 1 ? undefined : tasks.length > 0 ? "threads" : before;
}

function recordsRead(application: string, instances: InstanceReadings[], counter: ReadCounter): number | undefined {
  if (counter === "threads") return sumOf(instances, "process", ({ tags }) => !tags.task_id);
  const isOwn = (topic: string): boolean => topic.startsWith(`${application}-`) && STREAMS_INTERNAL_TOPIC.test(topic);
  return sumOf(instances, "records_consumed", ({ tags }) => Boolean(tags.topic) && !isOwn(tags.topic));
}

function stateOf(instances: InstanceReadings[]): JobSnapshot["state"] {
  const states = instances.map((instance) => {
    const ordinal = sumOf([instance], "client_state");
    return ordinal === undefined
      ? sumOf([instance], "alive_stream_threads") === 0
        ? "failed"
        : "running"
      : CLIENT_STATES[ordinal];
  });
  // The others take over the tasks of an instance that has stopped.
  return (["running", "starting", "failed"] as const).find((state) => states.includes(state)) ?? "cancelled";
}

/** `instances` are those that answered, by worker id. Sums are given only when `whole`, since a part would read as a drop. */
export function applicationJob(
  name: string,
  instances: Map<string, InstanceReadings>,
  whole: boolean,
  counter: ReadCounter | undefined,
): JobSnapshot {
  const all = [...instances.values()];
  const counted = whole ? all : [];
  const threadsOf = (instance: InstanceReadings): number => Math.max(1, sumOf([instance], "alive_stream_threads") ?? 1);
  const memTableBytes = sumOf(counted, "size_all_mem_tables");
  const usesRocksDb = sumOf(all, "size_all_mem_tables") !== undefined;
  return {
    runId: name,
    name,
    group: name,
    engine: "kafka-streams",
    batch: false,
    // An instance that did not answer may be carrying the work of one that has stopped.
    state: whole ? stateOf(all) : "running",
    eventTimeFollows: "fastest-input",
    metrics: "live",
    restarts: sumOf(counted, "failed_stream_threads"),
    failures: [],
    settings: {},
    stateBackend: usesRocksDb ? "rocksdb" : undefined,
    stateBytes: memTableBytes === undefined ? undefined : memTableBytes + (sumOf(all, "total_sst_files_size") ?? 0),
    nativeMemoryBytes:
      memTableBytes === undefined
        ? undefined
        : all.reduce(
            (sum, instance) => sum + cacheBytes(instance),
            memTableBytes + (sumOf(all, "estimate_table_readers_mem") ?? 0),
          ),
    operators: [
      {
        id: "threads",
        name: "Stream threads",
        parallelism: all.reduce((sum, instance) => sum + threadsOf(instance), 0),
        inputs: [],
        stateful: usesRocksDb || undefined,
        recordsIn: counter && recordsRead(name, counted, counter),
        lateRecordsDropped: sumOf(counted, "dropped_records"),
        busyShare: Float64Array.from(
          all.flatMap((instance) => readingsOf(instance, "process_ratio")),
          ({ value }) => value,
        ),
      },
    ],
    inputs: [],
    slots: [...instances].map(([worker, instance]) => ({ worker, slots: threadsOf(instance) })),
  };
}
