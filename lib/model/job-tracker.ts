import type { Checkpoint, JobFailure } from "./job";

export interface Point {
  atMs: number;
  value: number;
}

/** In a thinned series, a point stands for a stretch of time: it is that stretch's trough, and knows its peak. */
export interface TrailPoint extends Point {
  peak: number;
}

/** A steady rise, up to the series' last point. */
export interface Trend extends Point {
  perMs: number;
  /** The slopes that the points would also bear. */
  leastPerMs: number;
  mostPerMs: number;
  sinceAtMs: number;
}

/** A counter of records, and how it has moved. */
export interface Flow {
  count: number;
  /** When `count` was measured. */
  atMs: number;
  firstSeenAtMs: number;
  /** Absent until two measurements of one attempt can be compared. */
  perSecond?: number;
  movedAtMs?: number;
  /** Smoothed up to the last move, over about a minute and about an hour. */
  latePerSecond?: number;
  usualPerSecond?: number;
  /** When it moved again after its last rest of two minutes or more. */
  resumedAtMs?: number;
  /** The longest time without a move in about the last week. */
  longestRest?: Point;
}

/** How state rises and falls back, which is all that shows of timers that clear it. */
export interface Clearing {
  latest: Point;
  /** The present rise. Time in which state stood still, as in a night with no input, does not count. */
  rise: { fromBytes: number; peakBytes: number; forMs: number };
  /** The longest rise that was cleared in about the last week. */
  longest?: Point;
  /** What the last clearing took away. */
  clearedBytes: number;
  /** What each clearing left, and its trend: a leak under the sawtooth. */
  troughs: TrailPoint[];
  troughTrend?: Trend;
}

/** What the watermark has shown of a job's idleness timeouts, which the engine does not state. */
export interface Idleness {
  /** By source operator: how long a quiet input of it holds the watermark before it is released. */
  releasesAfterMs: Map<string, number>;
  /** Where the partitions that show no watermark of their own stood when the present hold was first seen. */
  held?: { atMs: number; positions: Map<string, bigint | undefined> };
}

/** What we remember of a job across polls and restarts, since a restart wipes the engine's evidence. */
export interface JobTracker {
  /** Tells one submission from the next. */
  run: string;
  attemptStartedAtMs?: number;
  firstSeenAtMs: number;
  notRunningSinceAtMs?: number;
  /** This run's last few that ended, oldest first. */
  checkpoints: Checkpoint[];
  /** How long this run's checkpoints took, by when they were triggered. */
  durations: TrailPoint[];
  failures: JobFailure[];
  /** Bytes of state over about a week. */
  state: TrailPoint[];
  stateTrend?: Trend;
  /** Bytes of heap in use, for each worker that holds much of its state there. */
  heaps: { worker: string; used: TrailPoint[] }[];
  read?: Flow;
  output?: Flow;
  late?: Flow;
  /** The job's lowest watermark. It keeps its last real value across restarts. */
  watermark?: { valueMs: number; firstSeenAtMs: number; movedAtMs?: number };
  /** The last few times that the watermark stood still for a minute or more and then went on: when, and how long. */
  holds: Point[];
  /** For each of the last days, the most work at once, in fully busy subtasks. */
  loadPeaks: Point[];
  failedCommits?: { count: number; roseAtMs?: number };
  // Habits that a job does not state. They outlast a deploy, which seldom changes them.
  clearing?: Clearing;
  idleness?: Idleness;
  /** The time from one output to the next with input all through it, summed: how long we have seen its pace. */
  outputSeenMs?: number;
}
