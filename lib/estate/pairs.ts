import type { BrokerCluster, Estate, Pipeline, Topic, TopicLink } from "@/lib/model/estate";
import { listsPair, pairLag, pairLost } from "@/lib/model/lag";
import { SECOND_MS } from "@/lib/model/units";
import { topicIdsIn } from "./catalogue";

/** Timestamps this many times older than the backlog itself mean replayed records. */
const REPLAY_FACTOR = 3;

/** A group's pairs on one topic: partition `n` is pair `firstPair + n`. */
export interface TopicPairs {
  cluster: BrokerCluster;
  topic: Topic;
  firstPair: number;
  givenUp: boolean;
}

export function givenUpIds(reads: readonly TopicLink[]): Set<string> {
  return new Set(reads.filter(({ givenUp }) => givenUp).map(({ topicId }) => topicId));
}

/** Empty when the pipeline has no group, or its cluster does not list it now. */
export function pairsOf({ group, reads }: Pipeline, estate: Estate): TopicPairs[] {
  const cluster = group && estate.clusters.get(group.clusterId);
  if (!cluster || group.index === undefined) return [];
  const { shape } = cluster.broker;
  const ids = topicIdsIn(cluster);
  const givenUp = givenUpIds(reads);
  const pairs: TopicPairs[] = [];
  let { firstPair } = shape.groups[group.index];
  for (const index of shape.groups[group.index].topics) {
    const topic = estate.topics.get(ids[index]);
    if (topic) pairs.push({ cluster, topic, firstPair, givenUp: givenUp.has(topic.id) });
    firstPair += shape.topics[index].partitions;
  }
  return pairs;
}

// A caller that has the pair's lag hands it on, since each of 100,000 pairs comes by in every step.

/** A transaction's commit marker takes an offset, which many consumers never commit past. */
export function mayBeMarker({ broker, trackers }: BrokerCluster, pair: number, lag = pairLag(broker, pair)): boolean {
  if (broker.backlog || lag !== 1 || trackers.reachedEnd[pair]) return false;
  return !listsPair(broker.notMarkers, pair) && !listsPair(broker.onlyMarkers, pair);
}

/** Whether all that is unread is known or likely to be transaction markers. */
export function holdsNoRecords(cluster: BrokerCluster, pair: number, lag: number): boolean {
  return mayBeMarker(cluster, pair, lag) || listsPair(cluster.broker.onlyMarkers, pair);
}

/** Offsets deleted unread, less a last marker: on a quiet partition retention takes that in the end. */
export function lostRecords({ broker, trackers }: BrokerCluster, pair: number): number {
  const lost = pairLost(broker, pair);
  return lost === 1 && !broker.backlog && !trackers.reachedEnd[pair] ? 0 : lost;
}

/** Offsets that any consumer could read now: the lag, less likely markers and open transactions. */
export function readableLag(cluster: BrokerCluster, pair: number, lag = pairLag(cluster.broker, pair)): number {
  const { broker } = cluster;
  if (!(lag > 0)) return lag;
  if (holdsNoRecords(cluster, pair, lag)) return 0;
  const slot = broker.shape.pairSlot[pair];
  const stableEnd = broker.stableEnd[slot];
  // A reader that is past the stable end does not wait for transactions.
  if (stableEnd >= broker.end[slot] || broker.committed[pair] > stableEnd) return lag;
  const held = Number(broker.end[slot] - stableEnd);
  return lag - held > 1 ? lag - held : 0;
}

/** How long the oldest readable record has been in the broker. NaN when unknown. */
export function waitedSeconds(cluster: BrokerCluster, pair: number, wholeLag = pairLag(cluster.broker, pair)): number {
  const { broker, trackers, observedAtMs } = cluster;
  const lag = readableLag(cluster, pair, wholeLag);
  if (!(lag > 0)) return lag;
  const slot = broker.shape.pairSlot[pair];
  const seenWaiting = (observedAtMs - trackers.waitingSinceAtMs[pair]) / SECOND_MS;
  const byTimestamp = Math.max(0, observedAtMs - broker.oldestUnreadAtMs[pair]) / SECOND_MS;
  if (Number.isNaN(byTimestamp)) return seenWaiting > 0 ? seenWaiting : Number.NaN;
  // A counted backlog is dated by its publishing, which no replay sets back, and is in batches while rates are not.
  if (broker.backlog) return Math.max(seenWaiting, byTimestamp);
  const quietSeconds = (observedAtMs - trackers.writtenAtMs[slot]) / SECOND_MS;
  const byArrival = Math.max(seenWaiting, quietSeconds + lag / trackers.usualWriteRate[slot]);
  return Math.max(seenWaiting, byTimestamp > REPLAY_FACTOR * byArrival ? byArrival : byTimestamp);
}
