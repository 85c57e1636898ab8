import { DAY_MS, SECOND_MS } from "@/lib/model/units";

export const CLUSTER = "cluster";
export const POLL_MS = 10 * SECOND_MS;
export const POLLS = DAY_MS / POLL_MS;
/** A multiple of 54 hours, so that Prometheus can hold the day in one block. */
export const START_MS = 9091 * 54 * 3_600_000;

/** One topic and the group that reads it. Each column has a value for each poll. */
export interface Stream {
  topic: string;
  group: string;
  ends: Float64Array[];
  commits: Float64Array[];
  lag: Float64Array;
}

/** Marsaglia's xorshift: the same day in every run. */
export function seededRandom(): () => number {
  let state = 2_463_534_242;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/**
 * Four partitions in five move, at 0.1 to 1,000 records a second, with a daily swing of a half and
 * a fifth more or less at each poll, each by itself. Commits trail by up to five seconds.
 */
export function dayOfOffsets(topics: number, partitions: number): Stream[] {
  const random = seededRandom();
  return Array.from({ length: topics }, (_, index) => {
    const lag = new Float64Array(POLLS);
    const columns = Array.from({ length: partitions }, (_, partition) => {
      const perPoll = partition % 5 === 4 ? 0 : 10 ** (4 * random());
      const [end, commit] = [new Float64Array(POLLS), new Float64Array(POLLS)];
      let written = (1 + perPoll) * POLLS * 90 * random();
      for (let poll = 0; poll < POLLS; poll++) {
        const growth = perPoll * (1 + Math.sin((2 * Math.PI * poll) / POLLS) / 2) * (0.8 + 0.4 * random());
        written += growth;
        end[poll] = Math.floor(written);
        commit[poll] = Math.floor(written - (growth * random()) / 2);
        lag[poll] += end[poll] - commit[poll];
      }
      return { end, commit };
    });
    const [ends, commits] = [columns.map(({ end }) => end), columns.map(({ commit }) => commit)];
    return { topic: `topic-${index}`, group: `group-${index}`, ends, commits, lag };
  });
}
