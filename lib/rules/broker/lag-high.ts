import { commitCycleMs } from "@/lib/estate/activity";
import type { LagSummary, Pipeline } from "@/lib/model/estate";
import type { Fix, Severity } from "@/lib/model/finding";
import { formatDuration, formatRate } from "@/lib/model/format";
import { formatLag } from "@/lib/model/lag";
import { HOUR_MS, SECOND_MS } from "@/lib/model/units";
import { cannotTell, found, HEALTHY, type Rule } from "../rule";
import { AGE_NEEDED, byLag, isLevelByItsOwnAccount, mayBeResting, staleSeverity } from "./consumer";

const NOTICE_MS = 30 * SECOND_MS;
/** An open finding holds until the backlog is clearly under the target. */
const CLEAR_SHARE = 0.8;
/** Rates over one poll are too noisy to quote a smaller difference. */
const TELLING_SHORTFALL = 0.9;

function isStoppedOrResting(pipeline: Pipeline): boolean {
  return pipeline.state === "stopped" && mayBeResting(pipeline);
}

function outlook(pipeline: Pipeline, { catchUp, trendPerSecond }: LagSummary): string {
  const { activity, observedAtMs } = pipeline;
  if (catchUp) {
    const [soonest, latest] = [catchUp.earliestAtMs, catchUp.latestAtMs].map((atMs) =>
      formatDuration(atMs - observedAtMs),
    );
    return `It is gaining, and should catch up in ${soonest} to ${latest}.`;
  }
  if (activity.movedAtMs === undefined) return "We have not seen it commit, so it may be stopped or run on a schedule.";
  if (isStoppedOrResting(pipeline)) return "No consumer is connected, so it may be stopped or run on a schedule.";
  if (trendPerSecond === undefined) return "It is too early to say whether it gains.";
  return trendPerSecond > 0
    ? `The backlog grows by ${formatLag(trendPerSecond, pipeline)} a second, so it will not catch up by itself.`
    : "It is not gaining.";
}

function fixFor(pipeline: Pipeline, lag: LagSummary): Fix {
  if (lag.catchUp) return { now: "Nothing, if you can wait for it to catch up." };
  if (isStoppedOrResting(pipeline)) {
    return {
      now: "Start the consumer if it should be running.",
      later: "If it runs on a schedule or is no longer used, set its `cadence` under `pipelines`, or delete the group.",
    };
  }
  const { writtenPerSecond, readPerSecond } = pipeline.latest ?? {};
  const shortfall = writtenPerSecond && readPerSecond && readPerSecond < writtenPerSecond * TELLING_SHORTFALL;
  const rates = shortfall
    ? `It reads ${formatRate(readPerSecond)} of the ${formatRate(writtenPerSecond)} written. `
    : "";
  return {
    now: `${rates}${pipeline.job ? "Raise the parallelism of its busiest operator" : "Add consumers, up to one for each partition"}, or find what slows each record.`,
    risk: pipeline.job
      ? "Rescaling restarts the job from a checkpoint; its state survives."
      : "Each new member causes a short rebalance.",
  };
}

export const lagHigh: Rule = {
  id: "lag-high",
  title: "Falling behind",
  pipeline: (pipeline, { estate, thresholds, isOpen }) =>
    byLag(pipeline, estate, (lag) => {
      const { name, cadence, activity, observedAtMs } = pipeline;
      if (cadence === "scheduled" || (cadence === "backfill" && !((lag.trendPerSecond ?? -1) >= 0))) return HEALTHY;
      if (lag.lag === 0 || isLevelByItsOwnAccount(pipeline)) return HEALTHY;
      if (lag.waitedSeconds === undefined) return cannotTell(AGE_NEEDED);

      const waitedMs = lag.waitedSeconds * SECOND_MS;
      const behindMs = waitedMs - commitCycleMs(pipeline);
      const shareFor = (floor: Severity): number => (isOpen(name, floor) ? CLEAR_SHARE : 1);
      const overTarget = behindMs > thresholds.freshnessTargetMs * shareFor("warning");
      const keptUp = activity.keptUpMs > 0;
      if (!overTarget && !(keptUp && behindMs > NOTICE_MS * shareFor("notice"))) return HEALTHY;
      // One that started behind may be a backfill, which shows only in its trend.
      const working = pipeline.job?.state === "running" || activity.movedAtMs !== undefined;
      if (!keptUp && working && lag.trendPerSecond === undefined)
        return cannotTell("a few more commits, to see whether it gains");

      const recovers = lag.catchUp !== undefined && lag.catchUp.atMs - observedAtMs < HOUR_MS;
      const severity: Severity = !overTarget ? "notice" : recovers ? "warning" : staleSeverity(pipeline);
      const bound = lag.lagSecondsQuality === "at-least" ? "at least " : "";
      return found({
        subject: name,
        severity,
        sinceAtMs: overTarget && !keptUp ? observedAtMs - (behindMs - thresholds.freshnessTargetMs) : undefined,
        summary:
          `${pipeline.job ? `By its commits, ${name}` : name} is ${bound}${formatDuration(waitedMs)} behind, with ${formatLag(lag.lag, pipeline)} unread; ` +
          `its target is ${formatDuration(thresholds.freshnessTargetMs)}. ${outlook(pipeline, lag)}`,
        fix: fixFor(pipeline, lag),
        magnitude: lag.waitedSeconds,
        evidence: {
          lag: lag.lag,
          lagSeconds: lag.lagSeconds ?? null,
          trendPerSecond: lag.trendPerSecond ?? null,
          catchUp: lag.catchUp ? new Date(lag.catchUp.atMs).toISOString() : null,
          partial: lag.partial,
        },
      });
    }),
};
