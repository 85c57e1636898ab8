import { request } from "undici";
import type { Stream } from "./workload";

/** A store that holds the day, and serves charts over HTTP on loopback. */
export interface Contender {
  name: string;
  bytes: number;
  /** A group's lag, worked out from each partition's end and commit, in 500 points. */
  fromOffsets(stream: Stream): Promise<number[]>;
  /** The peaks of a group's lag in each five minutes, from one series that was summed as it was stored. */
  fromSums(stream: Stream): Promise<number[]>;
  stop(): Promise<void>;
}

/** `fetch` would add a third of a millisecond to both sides, which is much of the quicker chart. */
export async function getJson<Reply>(url: string): Promise<Reply> {
  return (await request(url)).body.json() as Promise<Reply>;
}
