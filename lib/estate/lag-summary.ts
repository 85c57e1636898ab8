import { NO_OFFSET } from "@/lib/model/broker";
import type { LagSummary } from "@/lib/model/estate";
import { pairLag, pairLagQuality, pairLagSeconds, pairLost, slotOffsets } from "@/lib/model/lag";
import { known, largerKnown } from "./numbers";
import { holdsNoRecords, type TopicPairs, waitedSeconds } from "./pairs";

type Expiry = NonNullable<LagSummary["expiry"]>;
/** A summary while it is added up, with NaN for what is unknown. */
type Sums = LagSummary & { lagBytes: number; lagSeconds: number; waitedSeconds: number; ageUnknown: boolean };

function backlogBytes({ cluster, topic, firstPair }: TopicPairs, partition: number, lag: number): number {
  return cluster.broker.backlog?.bytes[firstPair + partition] ?? lag * (topic.bytesPerOffset ?? Number.NaN);
}

/** When a pair's backlog reaches the topic's limit of time or size if its consumer stands still, if it is past `worst`. */
function nearerExpiry(pairs: TopicPairs, partition: number, lag: number, worst?: Expiry): Expiry | undefined {
  const { cluster, topic, firstPair } = pairs;
  const { retentionMs = Infinity, retentionBytes = Infinity, deletes, producerLimit } = topic.settings;
  if (deletes === false || holdsNoRecords(cluster, firstPair + partition, lag)) return undefined;
  const ageMs = cluster.observedAtMs - cluster.broker.oldestUnreadAtMs[firstPair + partition];
  const limitMs = Math.min(retentionMs, producerLimit?.ms ?? Infinity);
  const limitBytes = Math.min(retentionBytes, producerLimit?.bytes ?? Infinity);
  const written = cluster.trackers.usualWriteRate[topic.firstSlot + partition] > 0;
  const byTime = ageMs / limitMs;
  const usedShare = largerKnown(byTime, written ? backlogBytes(pairs, partition, lag) / limitBytes : Number.NaN);
  if (!(usedShare > (worst?.usedShare ?? 0) && ageMs > 0)) return undefined;
  // The backlog took `ageMs` to use this share, and is taken to go on at that pace.
  const atMs = cluster.observedAtMs + Math.max(0, ageMs / usedShare - ageMs);
  const blocksProducers = usedShare === byTime ? limitMs < retentionMs : limitBytes < retentionBytes;
  return { atMs, topicId: topic.id, partition, usedShare, blocksProducers };
}

function addPartition(sum: Sums, pairs: TopicPairs, partition: number): void {
  const { cluster, topic } = pairs;
  const { broker } = cluster;
  const pair = pairs.firstPair + partition;
  const slot = topic.firstSlot + partition;
  const lag = pairLag(broker, pair);
  if (pairs.givenUp) {
    if (lag > 0) sum.unowned += lag;
    return;
  }
  if (broker.end[slot] === NO_OFFSET) {
    sum.partial = true;
    return;
  }
  if (broker.committed[pair] === NO_OFFSET) {
    sum.uncommitted += known(slotOffsets(broker, slot)) ?? Number(broker.end[slot]);
    return;
  }
  sum.lag += lag;
  sum.delayed += broker.backlog?.delayed[pair] ?? 0;
  sum.lost += known(pairLost(broker, pair)) ?? 0;
  const seconds = pairLagSeconds(broker, pair, cluster.observedAtMs, lag);
  if (Number.isNaN(sum.lagSeconds) ? seconds >= 0 : seconds > sum.lagSeconds) {
    sum.lagSeconds = seconds;
    sum.lagSecondsQuality = pairLagQuality(broker, pair);
  }
  sum.waitedSeconds = largerKnown(sum.waitedSeconds, waitedSeconds(cluster, pair, lag));
  if (lag === 0) {
    if (!broker.backlog && broker.committed[pair] > broker.end[slot]) sum.pastTheEnd++;
    return;
  }
  if (Number.isNaN(seconds)) sum.ageUnknown = true;
  sum.lagBytes += backlogBytes(pairs, partition, lag);
  const stableEnd = broker.stableEnd[slot];
  if (stableEnd !== NO_OFFSET && stableEnd < broker.end[slot]) {
    sum.inOpenTransactions += Math.min(lag, Number(broker.end[slot] - stableEnd));
  }
  sum.expiry = nearerExpiry(pairs, partition, lag, sum.expiry) ?? sum.expiry;
}

export function summariseLag(allPairs: readonly TopicPairs[]): LagSummary {
  const sum: Sums = {
    lag: 0,
    lost: 0,
    uncommitted: 0,
    unowned: 0,
    inOpenTransactions: 0,
    pastTheEnd: 0,
    delayed: 0,
    partial: false,
    ageUnknown: false,
    lagBytes: 0,
    lagSeconds: Number.NaN,
    waitedSeconds: Number.NaN,
    lagSecondsQuality: undefined,
    expiry: undefined,
  };
  for (const pairs of allPairs) {
    for (let partition = 0; partition < pairs.topic.partitions; partition++) addPartition(sum, pairs, partition);
  }
  const { lag, lost, uncommitted, unowned, inOpenTransactions, pastTheEnd, delayed, partial, expiry } = sum;
  const incomplete = sum.ageUnknown || partial;
  // A maximum over some partitions is only a lower bound, and a bound of zero says nothing.
  const bounded = (seconds: number): number | undefined => (incomplete && seconds === 0 ? undefined : known(seconds));
  const lagSeconds = bounded(sum.lagSeconds);
  return {
    lag,
    lost,
    uncommitted,
    unowned,
    inOpenTransactions,
    pastTheEnd,
    delayed,
    partial,
    expiry,
    lagBytes: known(sum.lagBytes),
    lagSeconds,
    lagSecondsQuality: lagSeconds === undefined ? undefined : incomplete ? "at-least" : sum.lagSecondsQuality,
    waitedSeconds: bounded(sum.waitedSeconds),
    trendPerSecond: undefined,
    catchUp: undefined,
  };
}
