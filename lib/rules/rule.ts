import type { BrokerCluster, Estate, Pipeline, SourceStatus, Topic } from "@/lib/model/estate";
import type { Claim, Severity } from "@/lib/model/finding";
import type { OwnThreshold, Thresholds } from "@/lib/model/policy";
import type { Sample } from "@/lib/model/series";

/** No claims means healthy, or that the rule does not apply. "Cannot tell" leaves open findings as they are. */
export type Verdict = { kind: "judged"; claims: Claim[] } | { kind: "cannot-tell"; needs: string };

export const HEALTHY: Verdict = { kind: "judged", claims: [] };

export function found(...claims: Claim[]): Verdict {
  return { kind: "judged", claims };
}

export function cannotTell(needs: string): Verdict {
  return { kind: "cannot-tell", needs };
}

export interface Context {
  estate: Estate;
  nowMs: number;
  /** Whether this subject's finding is open, for a rule that clears at a lower level than it fires. */
  isOpen(subject: string, atLeast?: Severity): boolean;
}

export interface PipelineContext extends Context {
  thresholds: Thresholds;
  limits: OwnThreshold[];
  /** The last hour, oldest first and ending with this poll: each of the last 30 polls, then about one a minute. */
  lastHour(): readonly Sample[];
}

/**
 * A rule judges each subject of the kinds that it has a method for, once for each poll that saw the
 * subject. It is not asked about a stale subject, and during a grace period its claims open nothing.
 */
export interface Rule {
  id: string;
  /** A few words that head its incidents, such as "Idle partition". */
  title: string;
  /** How long a claim must hold before it opens, beyond three polls. */
  holdMs?: number;
  /** How long it must be gone before it clears, beyond three polls. One minute by default. */
  clearMs?: number;
  pipeline?(pipeline: Pipeline, context: PipelineContext): Verdict;
  topic?(topic: Topic, cluster: BrokerCluster, context: Context): Verdict;
  cluster?(cluster: BrokerCluster, context: Context): Verdict;
  source?(source: SourceStatus, context: Context): Verdict;
  estate?(context: Context): Verdict;
}
