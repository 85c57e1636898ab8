import { pairsOf } from "@/lib/estate/pairs";
import { NO_OFFSET } from "@/lib/model/broker";
import type { BrokerCluster, Estate, Topic } from "@/lib/model/estate";
import type { Claim } from "@/lib/model/finding";
import { formatCount, formatDuration } from "@/lib/model/format";
import { checkpointCycleMs } from "@/lib/model/job-figures";
import { MINUTE_MS } from "@/lib/model/units";
import { cannotTell, found, type Rule } from "../rule";

/** A broker's default `transaction.max.timeout.ms`: a healthy coordinator ends any transaction by then. */
const LONGEST_TRANSACTION_MS = 15 * MINUTE_MS;

/** A job that writes exactly once keeps a transaction open from one checkpoint to the next. */
function ordinaryWaitMs(topic: Topic, estate: Estate): number {
  const cycles = topic.writers.map((id) => {
    const checkpointing = estate.pipelines.get(id)?.job?.checkpointing;
    return typeof checkpointing === "object" ? checkpointCycleMs(checkpointing, 0) + checkpointing.timeoutMs : 0;
  });
  return Math.max(LONGEST_TRANSACTION_MS, ...cycles);
}

/** The continuous readers that stand at the stable end. */
function blockedReaders(topic: Topic, partition: number, stableEnd: bigint, estate: Estate): string[] {
  return topic.readers.flatMap((id) => {
    const reader = estate.pipelines.get(id);
    const pairs =
      reader?.cadence === "continuous" ? pairsOf(reader, estate).find((one) => one.topic.id === topic.id) : undefined;
    const gap = pairs && stableEnd - pairs.cluster.broker.committed[pairs.firstPair + partition];
    return reader?.state === "running" && (gap === 0n || gap === 1n) ? reader.name : [];
  });
}

function hangingAt(
  topic: Topic,
  partition: number,
  { broker, trackers, observedAtMs }: BrokerCluster,
  estate: Estate,
): Claim[] {
  const slot = topic.firstSlot + partition;
  if (Number.isNaN(trackers.pinnedSinceAtMs[slot]) || broker.stableEnd[slot] === NO_OFFSET) return [];
  const open = broker.openTransactions.find((transaction) => transaction.slot === slot);
  const sinceAtMs = Math.min(trackers.pinnedSinceAtMs[slot], open?.startedAtMs ?? Infinity);
  if (observedAtMs - sinceAtMs <= ordinaryWaitMs(topic, estate)) return [];
  const stableEnd = broker.stableEnd[slot];
  const held = Number(broker.end[slot] - stableEnd);
  const blocked = blockedReaders(topic, partition, stableEnd, estate);
  const producer = open ? ` of producer ${open.transactionalId ?? open.producerId}` : "";
  return [
    {
      subject: `${topic.name}/${partition}`,
      severity: blocked.length > 0 ? "critical" : "warning",
      sinceAtMs,
      summary: `A transaction${producer} has been open on ${topic.name} partition ${partition} for ${formatDuration(observedAtMs - sinceAtMs)}. It keeps ${formatCount(held, "offset")} from read_committed consumers${blocked.length > 0 ? `, and ${formatCount(blocked.length, "pipeline")} stopped there` : ""}.`,
      fix: {
        now: `Restart its producer, which ends the transaction. If that is gone, run \`kafka-transactions.sh abort --topic ${topic.name} --partition ${partition} --start-offset ${stableEnd}\`.`,
        risk: "Aborting discards the transaction's records, even if a job meant to commit them after a restore.",
      },
      topicId: topic.id,
      evidence: { stableEnd: String(stableEnd), heldOffsets: held, producerId: open?.producerId ?? null, blocked },
    },
  ];
}

export const hangingTransaction: Rule = {
  id: "hanging-transaction",
  title: "Hanging transaction",
  topic(topic, cluster, { estate, isOpen }) {
    const claims: Claim[] = [];
    for (let partition = 0; partition < topic.partitions; partition++) {
      const unseen = cluster.broker.stableEnd[topic.firstSlot + partition] === NO_OFFSET;
      if (unseen && isOpen(`${topic.name}/${partition}`))
        return cannotTell(`the stable end of ${topic.name}/${partition}`);
      claims.push(...hangingAt(topic, partition, cluster, estate));
    }
    return found(...claims);
  },
};
