import type { Claim } from "@/lib/model/finding";
import { formatBytes, formatDuration, formatNumber, formatRate, formatShare } from "@/lib/model/format";
import type { OwnThreshold } from "@/lib/model/policy";
import { type MetricUnit, PIPELINE_METRICS, type Sample } from "@/lib/model/series";
import { SECOND_MS } from "@/lib/model/units";
import { advanceTrack, type Track } from "./hold";
import { cannotTell, found, HEALTHY, type Rule } from "./rule";

/** An open finding clears only when the figure is this far back inside its limit. */
const MARGIN = 0.1;

const FORMATS: Record<MetricUnit, (value: number) => string> = {
  count: formatNumber,
  seconds: (seconds) => formatDuration(seconds * SECOND_MS),
  "per-second": formatRate,
  bytes: formatBytes,
  share: formatShare,
};

function subjectOf({ metric, above, below }: OwnThreshold): string {
  return [metric, above !== undefined && `above ${above}`, below !== undefined && `below ${below}`]
    .filter(Boolean)
    .join(" ");
}

function breaches({ above = Infinity, below = -Infinity }: OwnThreshold, value: number, open: boolean): boolean {
  const margin = open ? MARGIN : 0;
  return value > above * (1 - margin) || value < below * (1 + margin);
}

/** The start of the unbroken run of breaches that ends at `last`. It stops looking once the run is long enough. */
function breachedSinceAtMs(limit: OwnThreshold, samples: readonly Sample[], last: number): number {
  let sinceAtMs = samples[last].atMs;
  for (let index = last; index >= 0 && samples[last].atMs - sinceAtMs < limit.forMs; index--) {
    const value = samples[index][limit.metric];
    if (value === undefined) continue;
    if (!breaches(limit, value, false)) break;
    sinceAtMs = samples[index].atMs;
  }
  return sinceAtMs;
}

function claimAt(limit: OwnThreshold, samples: readonly Sample[], last: number, open: boolean): Claim | undefined {
  const value = samples[last][limit.metric];
  if (value === undefined || !breaches(limit, value, open)) return undefined;
  const sinceAtMs = breachedSinceAtMs(limit, samples, last);
  if (!open && samples[last].atMs - sinceAtMs < limit.forMs) return undefined;
  const { label, unit } = PIPELINE_METRICS[limit.metric];
  const over = limit.above !== undefined && breaches({ ...limit, below: undefined }, value, open);
  const bound = (over ? limit.above : limit.below) as number;
  return {
    subject: subjectOf(limit),
    severity: limit.severity,
    sinceAtMs,
    summary: `${label} is ${FORMATS[unit](value)}; your ${over ? "upper" : "lower"} limit is ${FORMATS[unit](bound)}.`,
    fix: {
      now: "Look at the pipeline's charts around that time.",
      later: "If the limit no longer fits, change it under `pipelines` in the config file.",
    },
    evidence: { metric: limit.metric, value, limit: bound },
    magnitude: over ? value : undefined,
  };
}

export const ownThreshold: Rule = {
  id: "own-threshold",
  title: "Past your limit",
  pipeline(pipeline, { limits, lastHour, isOpen }) {
    if (limits.length === 0) return HEALTHY;
    const recent = lastHour();
    const last = recent.length - 1;
    const unread = limits.filter(({ metric }) => recent[last]?.[metric] === undefined);
    // An open limit whose figure is missing must stay open; the others can still be judged.
    const blocking = unread.find((limit) => isOpen(subjectOf(limit)) || unread.length === limits.length);
    if (blocking) return cannotTell(`a value of ${blocking.metric} for ${pipeline.name}`);
    return found(...limits.flatMap((limit) => claimAt(limit, recent, last, isOpen(subjectOf(limit))) ?? []));
  },
};

/** When a limit would have been open over these samples, by the same holds as live. */
export function previewThreshold(
  limit: OwnThreshold,
  samples: readonly Sample[],
): { fromAtMs: number; toAtMs?: number }[] {
  const spells: { fromAtMs: number; toAtMs?: number }[] = [];
  let track: Track | undefined;
  for (const [index, { atMs, [limit.metric]: value }] of samples.entries()) {
    if (value === undefined) continue;
    const open = track?.severity !== undefined;
    const claim = claimAt(limit, samples, index, open);
    track ??= claim && { id: "", rule: ownThreshold.id, claim, sinceAtMs: atMs, firstClaimedAtMs: atMs };
    track &&= advanceTrack(track, claim, ownThreshold, { nowMs: atMs, inGrace: false });
    if (!open && track?.severity) spells.push({ fromAtMs: atMs });
    if (open && !track) spells[spells.length - 1].toAtMs = atMs;
  }
  return spells;
}
