import type { MergeAnswer, MergeRequest } from '../../common/contract/drafts.js';
import { counted } from '../../common/counted.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { normalizePath } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { parseEtag } from '../files/write-options.js';
import { toIndependentSteps } from '../history/merge/independent-steps.js';
import { listActions } from '../history/merge/list-actions.js';
import type { JobPlan } from '../jobs/job-store.js';
import type { ChangeGroup, FileChange } from './changes.js';
import { type FoundDraft, requireWrite } from './find-draft.js';
import type { MergeDetails } from './merge-job.js';
import { type Conflict, planMerge } from './merge-plan.js';
import { listKeys, pickNamedGroups, requireAllNamed } from './pick-groups.js';
import { toMergedEntry } from './release.js';

type Action = MergeAnswer['files'][number]['action'];
type Resolution = NonNullable<MergeRequest['resolve']>[number];

const ACTIONS = { restore: 'write', merge: 'merge', delete: 'delete', keep: 'keep' } as const;
const NAMED_CONFLICTS = 5;
const CHANGED_AGAIN = 'The file has changed again since its conflict was seen, so review it again.';

/**
 * The job that merges what a request asks for. It throws if the caller may not make one of its changes, and for a
 * conflict that the request does not settle, unless it is a dry run. The draft's scope must read the draft's versions.
 */
export async function planMergeJob(
  found: FoundDraft,
  all: ChangeGroup[],
  { paths, resolve = [], dryRun }: MergeRequest,
  options: CallOptions,
): Promise<JobPlan<Pick<MergeDetails, 'files' | 'groups' | 'markers'>>> {
  const { scope, prefix } = found;
  const chosen = paths ? pickNamedGroups(found, all, paths) : all;
  const entries = chosen.flatMap((group) => group.entries);
  if (chosen.flatMap((group) => group.changes).length > LIMITS.jobFiles) throw tooManyError();
  for (const { object } of entries) requireWrite(found, object.key);
  const findResolution = matchResolutions(found, chosen, resolve);
  const dropped = new Set(
    chosen.filter((group) => listKeys(group).some((key) => findResolution(key)?.use === 'current')),
  );
  const isDropped = ({ path, base }: FileChange) =>
    (findResolution(path) ?? findResolution(base?.key ?? path))?.use === 'current';
  for (const group of dropped) requireAllNamed(found, group, isDropped);
  const kept = chosen.filter((group) => !dropped.has(group));
  const isWhole = ({ path }: FileChange) => findResolution(path)?.use === 'draft';

  const { names, planned, conflicts } = await planMerge(scope, kept, options, isWhole);
  const isSettled = ({ change, etag, isForceable }: Conflict) => {
    const given = findResolution(change.path);
    return isForceable && given && (given.etag === undefined || (given.etag && parseEtag(given.etag)) === etag);
  };
  const open = conflicts.filter((conflict) => !isSettled(conflict));
  const explainOpen = (it: Conflict) =>
    it.isForceable && findResolution(it.change.path) ? { ...it, reason: CHANGED_AGAIN } : it;
  if (open.length > 0 && !dryRun) throw conflictError(prefix, open.map(explainOpen));

  const actions = new Map<string, Action>();
  for (const group of dropped) for (const { path } of group.changes) actions.set(path, 'keep');
  for (const key of [...names.values()].flat()) actions.set(key, 'keep');
  for (const { key, action } of planned) {
    if (action !== 'keep') requireWrite(found, key);
    actions.set(key, ACTIONS[action]);
  }
  for (const { change } of open) {
    for (const key of names.get(change) ?? []) actions.delete(key);
    actions.set(change.path, 'conflict');
  }
  const markers = kept.flatMap((group) => group.entries).filter(({ object }) => object.key.endsWith('/'));
  const listMarkers = (deleted?: true) =>
    markers.flatMap(({ object, record }) => (record.deleted === deleted ? object.key : []));
  const groups = chosen.map((group) => ({
    entries: group.entries.map(toMergedEntry),
    keys: group.changes.flatMap((change) => names.get(change) ?? []),
  }));
  return {
    steps: dryRun ? [] : await toIndependentSteps(scope, planned, options),
    details: { files: listActions(actions), groups, markers: { made: listMarkers(), removed: listMarkers(true) } },
  };
}

/** Gives a function that finds what the request says of a key. Each path must name one of the chosen files, once. */
function matchResolutions({ prefix }: FoundDraft, chosen: ChangeGroup[], resolve: Resolution[]) {
  const toPath = (key: string) => (prefix + key).normalize('NFC');
  const known = new Set(chosen.flatMap(listKeys).map(toPath));
  const byPath = new Map<string, Resolution>();
  for (const resolution of resolve) {
    const path = normalizePath(resolution.path);
    const flaw = byPath.has(path) ? 'more than once' : !known.has(path) && 'and this merge has no change there';
    if (flaw) throw new AfsError('invalid_request', `"resolve" names ${quote(path)}, ${flaw}. Nothing was merged.`);
    byPath.set(path, resolution);
  }
  return (key: string) => byPath.get(toPath(key));
}

function conflictError(prefix: string, conflicts: Conflict[]): AfsError {
  const named = conflicts
    .slice(0, NAMED_CONFLICTS)
    .map(({ change, reason }) => `${quote(prefix + change.path)}: ${reason}`);
  const more = conflicts.length > NAMED_CONFLICTS ? ['The review of the draft lists the others.'] : [];
  const advice = 'Settle each with "resolve", or leave it out of "paths".';
  const start = `Nothing was merged, because of ${counted(conflicts.length, 'conflict')}.`;
  return new AfsError('conflict', [start, ...named, ...more, advice].join(' '));
}

const tooManyError = () =>
  new AfsError('too_large', `One merge takes at most ${LIMITS.jobFiles} files. Merge some at a time, with "paths".`);
