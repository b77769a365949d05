import type { DraftAnswer } from '../../common/contract/drafts.js';
import { isWithin } from '../../common/paths.js';
import type { Outcome } from './answers.js';
import type { DraftLedger } from './draft-ledger.js';
import type { Ledger, Operation, Request, Write } from './ledger.js';
import { findStart } from './merge-ledger.js';

/* Holds the answers of a review, a merge, a discard and work in a draft against what happened in storage. */

/**
 * The entries that were last written before some moment, and that lie at one of these paths. Work that `isResumed`
 * spares what has been written since, and so any name that a move ties to that.
 */
function listLeft(draft: DraftLedger, startedAt: number, isResumed: boolean, paths?: string[]): Write[] {
  const isOld = (key: string) => !(draft.entries.get(key)?.at > startedAt);
  return [...draft.entries.values()].filter(
    ({ key }) =>
      [...(isResumed ? draft.groups.get(key).keys : [key])].every(isOld) &&
      (!paths || paths.some((path) => isWithin(key, path))),
  );
}

export function checkDraftOutcome(request: Request, outcome: Outcome): void {
  const { name, operation } = request;
  const { draft, merge, path } = operation.intent;
  const { ledger } = draft;
  const { error } = outcome;
  if (error?.code === 'not_found' && !path && !merge?.body.paths)
    ledger.check(draft.wasEmptySince(operation.startedAt), `untrue: ${name} found nothing in ${draft.name}`);
  if (merge) (error ? checkRefusedMerge : checkMerge)(request, outcome);
  const [left] = error || merge ? [] : listLeft(draft, operation.startedAt, operation.requests > 1, path && [path]);
  ledger.check(!left, `untrue: ${name} succeeded, and did not discard ${left?.key}`);
}

function checkRefusedMerge(request: Request, { error: { code, message } }: Outcome): void {
  const { name, operation } = request;
  const { draft, merge } = operation.intent;
  const { ledger, merges } = draft;
  const admitsChanges = code === 'outcome_unknown' || /first finished a merge|while the merge ran/.test(message);
  ledger.check(admitsChanges || !merges.begun.has(request), `untrue: ${name} was refused, but changed something`);
  if (code !== 'precondition_failed') return;
  // Finishing a merge that had stopped can give an entry a new base, which changes what a review shows.
  const followsStopped = merges.listActing(merge).some((it) => it !== merge);
  const hasChanged = draft.changedAt > merge.review.startedAt || followsStopped;
  ledger.check(hasChanged, `untrue: ${name} says that ${draft.name} has changed`);
}

function checkMerge(request: Request, { undone: files }: Outcome): void {
  const { name, operation } = request;
  const { draft, merge } = operation.intent;
  const { ledger, merges } = draft;
  const { paths, dryRun, revision } = merge.body;
  if (dryRun) return;
  const [left] = listLeft(
    draft,
    (revision ? merge.review : operation).startedAt,
    merge.operations.some(({ hadFault }) => hadFault),
    paths?.map((path) => merge.top + path),
  );
  ledger.check(!left, `untrue: ${name} succeeded, and left ${left?.key} in the draft`);

  const acting = merges.listActing(merge);
  const since = findStart(acting);
  for (const { key, action } of files.filter((file) => file.action !== 'keep')) {
    // A file that somebody else deleted first counts as deleted.
    const isDone = ({ intent, after }: Write) => (action === 'delete' ? !after : after && intent.draft === draft);
    ledger.check(ledger.writeAfter(since, key, isDone), `untrue: ${name} answered "${action}" for ${key}`);
  }
  const actions = new Map(files.map(({ key, action }) => [key, action]));
  const lastWrites = new Map(operation.writes.map((write) => [write.key, write]));
  for (const { key, after, request: writer } of acting.length > 1 ? [] : lastWrites.values()) {
    const isTold = (after ? ['write', 'merge'] : ['delete']).includes(actions.get(key));
    ledger.check(
      isTold || writer !== request || key.includes('.undo-'),
      `untrue: ${name} changed ${key}, and did not say so`,
    );
  }
  merges.shareWork(merge);
  for (const other of acting) if (other.endedAt < operation.startedAt) other.overAt ??= ledger.now;
}

/** A review that nothing has overlapped shows each new line, and has a conflict only where others have worked. */
export function checkReview({ name, startedAt, operation }: Request, top: string, review: DraftAnswer): void {
  const { draft } = operation.intent;
  const { ledger, merges } = draft;
  const isMerging = merges.all.some(({ endedAt }) => !(endedAt < startedAt)) || merges.listActing().length > 0;
  if (draft.changedAt > startedAt || isMerging || ledger.hasPurged) return;
  const diffs = review.files.map(({ diff }) => diff.replaceAll('\r\n', '\n')).join('\n');
  for (const { key, after = [] } of [...draft.entries.values()].filter((write) => !draft.doomed.has(write))) {
    const hidden = after.find((line) => draft.unmerged.has(line) && !diffs.includes(`+${line}\n`));
    ledger.check(!hidden || merges.wasDropped(key), `untrue: ${name} does not show ${hidden} at ${key}`);
  }
  for (const { path, reason } of review.conflicts) {
    const key = top + path;
    const hasCause = draft.groups.get(key).isDisturbed || merges.wasDropped(key) || reason.includes('is in the way');
    ledger.check(hasCause, `untrue: ${name} found a conflict at ${key}, which nobody else has written`);
  }
}

/** A move, copy or delete in a draft has dealt with each file that was in its source all along. */
export function checkWorkInDraft({ name, intent, draft, startedAt }: Operation, { skipped }: Outcome): void {
  if (!['move', 'copy', 'delete', 'removeTree'].includes(intent.kind)) return;
  const { ledger } = draft;
  const writes = [...ledger.writes, ...draft.writes];
  // A path that is a file is taken as that, even if it is a directory too.
  const isFile = intent.kind === 'delete' || writes.some(({ key }) => key === intent.path);
  for (const { key, at, after } of draft.files.values()) {
    const isSource = isFile ? key === intent.path : isWithin(key, intent.path);
    if (!isSource || at > startedAt || skipped.includes(key) || draft.hasEnded(key, startedAt)) continue;
    const target = intent.to + key.slice(intent.path.length);
    const wasCopied = intent.kind === 'copy' && writes.some((it) => it.key === target && `${it.after}` === `${after}`);
    ledger.check(wasCopied, `untrue: ${name} succeeded, and left out ${key} in ${draft.name}`);
  }
}

/** No draft keeps a version that a purged path had before the purge, but for a present one if those were to be kept. */
export function checkPurgeOfDrafts(ledger: Ledger, { name, intent, startedAt }: Operation): void {
  for (const draft of ledger.drafts) {
    const wasPresent = (write: Write) =>
      !draft.writes.some(({ key, at }) => key === write.key && at > write.at && at < startedAt);
    const left = [...draft.stored].find(
      (write) => write.key === intent.path && write.at < startedAt && !(intent.keepCurrent && wasPresent(write)),
    );
    ledger.check(!left, `untrue: ${name} succeeded, and left [${left?.after}] at ${intent.path} in ${draft.name}`);
  }
}
