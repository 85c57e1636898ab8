import type { Estate, Pipeline } from "@/lib/model/estate";
import type { EstateEvent } from "@/lib/model/event";
import { type OwnerRule, ownerOf } from "@/lib/model/owners";
import type { PipelineOverride } from "@/lib/model/policy";
import type { Sample } from "@/lib/model/series";
import type { Snapshot } from "@/lib/model/snapshot";
import { HOUR_MS } from "@/lib/model/units";
import { type Catalogue, catalogueOf } from "./catalogue";
import { consumerPipelines } from "./consumers";
import { findGroup } from "./find-group";
import { findSinks } from "./find-sinks";
import { namesOf } from "./identity";
import { joinInputs } from "./inputs";
import { measure } from "./measure";
import { type PipelineSettings, settingsFor } from "./overrides";
import { jobsWithOwnPositions } from "./positions";
import type { Recent } from "./recent";
import { absorbRuns, mergeSuccessors } from "./runs";
import { absorbSystems } from "./systems";
import { linkTopics, readsOf } from "./topic-links";

export interface EstatePolicy {
  overrides: PipelineOverride[];
  owners: OwnerRule[];
  /** The ids of the configured sources. What came from any other leaves the estate. */
  sources?: string[];
}

export interface EstateStep {
  estate: Estate;
  recent: Recent;
  samples: { pipelineId: string; sample: Sample }[];
  events: EstateEvent[];
}

function linkJob(pipeline: Pipeline, settings: PipelineSettings, estate: Estate, catalogue: Catalogue): Pipeline {
  const { job } = pipeline;
  if (!job) return pipeline;
  const joined = { ...pipeline, inputs: joinInputs(pipeline, job, estate, catalogue) };
  const { group, commits } = findGroup(joined, job, settings.group, estate, catalogue);
  const { writes, output } = findSinks(joined, job, settings.writes, estate, catalogue);
  return { ...joined, group, writes, clues: { commits, output } };
}

function describe(
  pipeline: Pipeline,
  settings: PipelineSettings,
  policy: EstatePolicy,
  estate: Estate,
  catalogue: Catalogue,
): Pipeline {
  const labels = { ...pipeline.job?.labels, ...settings.labels };
  const team = ownerOf(policy.owners, { name: pipeline.name, labels }, estate.atMs);
  return { ...pipeline, labels, team, reads: readsOf(pipeline, settings.mutedTopics ?? [], estate, catalogue) };
}

/** Joins the polls that have arrived into the estate. `before` is left as it was. */
export function advanceEstate(
  { estate: before, recent: recentBefore }: { estate: Estate; recent: Recent },
  snapshots: readonly Snapshot[],
  nowMs: number,
  policy: EstatePolicy,
): EstateStep {
  const estate: Estate = {
    atMs: nowMs,
    sources: new Map(before.sources),
    clusters: new Map(before.clusters),
    compute: new Map(before.compute),
    registries: new Map(before.registries),
    topics: new Map(before.topics),
    pipelines: new Map(),
    events: [],
  };
  const systemEvents = absorbSystems(estate, snapshots, jobsWithOwnPositions(before, snapshots), policy.sources);
  const catalogue = catalogueOf(estate);
  const settingsOf = (pipeline: Pipeline): PipelineSettings => settingsFor(policy.overrides, namesOf(pipeline));

  const { pipelines: jobs, events: runEvents } = absorbRuns(before, estate, snapshots, policy.overrides);
  for (const job of jobs.values()) jobs.set(job.id, linkJob(job, settingsOf(job), estate, catalogue));
  const merged = mergeSuccessors(jobs);

  const recent: Recent = new Map();
  const samples: EstateStep["samples"] = [];
  for (const linked of [...jobs.values(), ...consumerPipelines(before, estate, jobs.values(), policy.overrides)]) {
    const settings = settingsOf(linked);
    const described = describe(linked, settings, policy, estate, catalogue);
    const measured = measure(described, recentBefore.get(linked.id), { before, estate }, settings);
    const { id, latest } = measured.pipeline;
    estate.pipelines.set(id, measured.pipeline);
    if (measured.recent) recent.set(id, measured.recent);
    if (latest && latest !== linked.latest) samples.push({ pipelineId: id, sample: latest });
  }
  linkTopics(estate, policy.owners);

  const events = [
    ...systemEvents,
    ...runEvents.map((event) => ({ ...event, pipelineId: merged.get(event.pipelineId ?? "") ?? event.pipelineId })),
  ];
  estate.events = [...before.events, ...events]
    .filter(({ atMs }) => atMs > nowMs - HOUR_MS)
    .sort((a, b) => a.atMs - b.atMs);
  return { estate, recent, samples, events };
}
