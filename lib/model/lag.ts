import { AGE_QUALITIES, type AgeQuality, type BrokerSnapshot, NO_OFFSET } from "./broker";
import type { Pipeline } from "./estate";
import { formatCount } from "./format";

/** Offsets that the consumer has yet to read and still can. NaN when unknown or never committed. */
export function pairLag(broker: BrokerSnapshot, pair: number): number {
  if (broker.backlog) return broker.backlog.entries[pair];
  const slot = broker.shape.pairSlot[pair];
  const committed = broker.committed[pair];
  const end = broker.end[slot];
  if (committed === NO_OFFSET || end === NO_OFFSET) return Number.NaN;
  const start = broker.start[slot];
  const distance = Math.max(0, Number(end - (start > committed ? start : committed)));
  const counted = broker.countedLag?.[pair];
  return counted !== undefined && counted < distance ? counted : distance;
}

/** Offsets deleted before the consumer read them. NaN when unknown or never committed. */
export function pairLost(broker: BrokerSnapshot, pair: number): number {
  if (broker.backlog) return broker.backlog.lost[pair];
  const committed = broker.committed[pair];
  const start = broker.start[broker.shape.pairSlot[pair]];
  if (committed === NO_OFFSET || start === NO_OFFSET) return Number.NaN;
  return start > committed ? Number(start - committed) : 0;
}

/** Offsets between a partition's start and end. NaN when unknown. */
export function slotOffsets(broker: BrokerSnapshot, slot: number): number {
  const start = broker.start[slot];
  const end = broker.end[slot];
  return start === NO_OFFSET || end === NO_OFFSET ? Number.NaN : Number(end - start);
}

const PAIR_SETS = new WeakMap<readonly number[], Set<number>>();

/** Whether one of a snapshot's lists of pairs has this one. Every lagging pair asks, so no list is searched. */
export function listsPair(pairs: readonly number[] | undefined, pair: number): boolean {
  if (!pairs?.length) return false;
  if (!PAIR_SETS.has(pairs)) PAIR_SETS.set(pairs, new Set(pairs));
  return PAIR_SETS.get(pairs)?.has(pair) === true;
}

/** The age of the oldest unread record; 0 when caught up, NaN when unknown. */
export function pairLagSeconds(
  broker: BrokerSnapshot,
  pair: number,
  atMs: number,
  lag = pairLag(broker, pair),
): number {
  if (lag === 0 || listsPair(broker.onlyMarkers, pair)) return 0;
  return Math.max(0, atMs - broker.oldestUnreadAtMs[pair]) / 1000;
}

export function pairLagQuality(broker: BrokerSnapshot, pair: number): AgeQuality {
  return pairLag(broker, pair) === 0 ? "measured" : AGE_QUALITIES[broker.oldestUnreadQuality[pair]];
}

/** What a pipeline's lag counts. The two are never added together. */
export function lagUnit({ engine }: Pick<Pipeline, "engine">): "offset" | "entry" {
  return engine === "pulsar-subscription" ? "entry" : "offset";
}

/** "12 offsets", or "12 entries". */
export function formatLag(count: number, pipeline: Pick<Pipeline, "engine">): string {
  return lagUnit(pipeline) === "entry" ? formatCount(count, "entry", "entries") : formatCount(count, "offset");
}
