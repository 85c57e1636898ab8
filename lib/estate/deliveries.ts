import { NO_OFFSET } from "@/lib/model/broker";
import type { Estate, Pipeline } from "@/lib/model/estate";
import { SECOND_MS } from "@/lib/model/units";
import { pairsOf } from "./pairs";

/** Messages a second, for a subscription. Its backlog is in batches, so only the broker's counters can tell. */
export function deliveredPerSecond(pipeline: Pipeline, before: Estate, estate: Estate): number | undefined {
  const earlier = before.pipelines.get(pipeline.id);
  const [[from], [to]] = [earlier ? pairsOf(earlier, before) : [], pairsOf(pipeline, estate)];
  if (!from || !to || from.topic.partitions !== to.topic.partitions) return undefined;
  let delivered = 0;
  for (let partition = 0; partition < to.topic.partitions; partition++) {
    const [was, is] = [from, to].map(({ cluster, firstPair }) => cluster.broker.committed[firstPair + partition]);
    // A counter starts again when its topic changes broker.
    if (was === NO_OFFSET || is < was) return undefined;
    delivered += Number(is - was);
  }
  return (delivered * SECOND_MS) / (to.cluster.observedAtMs - from.cluster.observedAtMs);
}
