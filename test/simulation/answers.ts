import { isWithin } from '../../common/paths.js';
import { checkPurgeOfDrafts, checkWorkInDraft } from './draft-answers.js';
import type { Ledger, Operation, Request, Write } from './ledger.js';

/* Holds each answer against what its operation did in storage. */

/** A route's answer or a tool's result, with paths as whole storage keys. */
export interface Outcome {
  /** Absent after a success. */
  error?: { code: string; message: string };
  files?: number;
  skipped: string[];
  /** For a batch: how each of its files ended. */
  parts?: { error?: { code: string } }[];
  undone?: { key: string; action: string }[];
}

const isSame = (a?: string[], b?: string[]) => a?.join() === b?.join();

/** The last write to each key that an operation has changed, leaving out those that it has put back as they were. */
function standingWrites({ writes }: Operation): Write[] {
  const keys = [...new Set(writes.map((write) => write.key))];
  return keys.flatMap((key) => {
    const own = writes.filter((write) => write.key === key);
    return own.length > 1 && isSame(own[0].before, own.at(-1).after) ? [] : own.at(-1);
  });
}

export function checkOutcome(ledger: Ledger, request: Request, outcome: Outcome): void {
  const { operation, name } = request;
  const { intent } = operation;
  const { error } = outcome;
  if (error) {
    // Only a retry's refusal says nothing of earlier tries. An undo may meet a conflict part way, and says so.
    const mayHaveWritten =
      operation.requests > 1 || error.code === 'outcome_unknown' || /during the (undo|restore)/.test(error.message);
    const written = standingWrites(operation).map((write) => write.key);
    ledger.check(mayHaveWritten || written.length === 0, `untrue: ${name} was refused, but changed ${written}`);
    if (intent.kind === 'move' && error.code === 'already_exists' && !operation.draft)
      checkObstacle(ledger, request, error.message);
    return;
  }
  if (intent.parts && !operation.draft?.hasForgotten(operation))
    (intent.kind === 'unzip' ? checkUnzip : checkBatch)(ledger, operation, outcome);
  if (intent.line) {
    const times = ledger.withoutInevitableRepeats(operation.writes).length;
    ledger.check(times === 1, `${times ? 'doubled' : 'lost'}: ${name} succeeded, and was applied ${times} times`);
  }
  if (operation.draft) {
    checkWorkInDraft(operation, outcome);
    return;
  }
  if (['move', 'copy', 'removeTree'].includes(intent.kind)) checkNothingLeftOut(ledger, operation, outcome);
  if (intent.kind === 'move') checkMove(ledger, operation, outcome);
  if (intent.kind === 'copy') checkCopy(ledger, operation, outcome);
  if (intent.kind === 'removeTree') checkRemoval(ledger, operation, outcome);
  if (intent.kind === 'purge') checkPurgeOfDrafts(ledger, operation);
  if (intent.kind === 'undo') checkUndo(ledger, request, outcome);
  if (intent.kind === 'rewind') checkRewind(ledger, operation, outcome);
}

/**
 * Each file of a batch was changed once if the answer says so, and not at all if it was refused, even after a retry.
 */
function checkBatch(ledger: Ledger, { name, intent, writes, startedAt, draft }: Operation, { parts }: Outcome): void {
  const purges = [...ledger.purges, ...(draft?.purges ?? [])];
  for (const [at, { kind, path }] of intent.parts.entries()) {
    const { error } = parts[at];
    const times = ledger.withoutInevitableRepeats(writes.filter(({ key }) => key === path)).length;
    ledger.check(times <= 1, `doubled: ${name} changed ${path} ${times} times`);
    // A purge removes the trace of a first try.
    const mayHaveWritten =
      error?.code === 'outcome_unknown' || purges.some(({ key, at }) => key === path && at > startedAt);
    if (error) ledger.check(times === 0 || mayHaveWritten, `untrue: ${name} refused ${path}, but changed it`);
    // A file that somebody else deleted first counts as deleted.
    else if (kind === 'write') ledger.check(times > 0, `lost: ${name} answered that it wrote ${path}, and did not`);
    else {
      const isDelete = ({ at, key, after }: Write) => at > startedAt && key === path && !after;
      const isGone = ledger.writes.some(isDelete) || draft?.writes.some(isDelete) || draft?.hasEnded(path, startedAt);
      ledger.check(isGone, `untrue: ${name} left ${path}`);
    }
  }
}

/**
 * Each file of a ZIP was written once, or is named as skipped, and replaced another only with `overwrite`. A request
 * without a key may find that an earlier one has written it.
 */
function checkUnzip(ledger: Ledger, { name, intent, writes, draft }: Operation, { files, skipped }: Outcome): void {
  const count = intent.parts.length - skipped.length;
  ledger.check(files === count, `untrue: ${name} answered ${files} files, and unpacked ${count}`);
  for (const part of intent.parts) {
    const own = ledger.withoutInevitableRepeats(writes.filter((write) => write.intent === part));
    ledger.check(own.length <= 1, `doubled: ${name} wrote ${part.path} ${own.length} times`);
    ledger.check(intent.overwrite || !own[0]?.before, `lost: ${name} replaced ${part.path} without overwrite`);
    const wasWritten = (draft ?? ledger).writes.some((write) => write.intent === part);
    ledger.check(wasWritten || skipped.includes(part.path), `lost: ${name} succeeded, and left out ${part.path}`);
  }
}

/** Each file that was in the source all along has been dealt with, or is named as skipped. */
function checkNothingLeftOut(ledger: Ledger, operation: Operation, { skipped }: Outcome): void {
  const { name, intent, startedAt } = operation;
  // A path that is a file is taken as that, even if it is a directory too.
  const isFile = ledger.writes.some(({ key }) => key === intent.path);
  for (const { key, at, after } of ledger.files.values()) {
    if (at > startedAt || skipped.includes(key) || !(isFile ? key === intent.path : isWithin(key, intent.path)))
      continue;
    const target = intent.to + key.slice(intent.path.length);
    const wasCopied =
      intent.kind === 'copy' && ledger.writes.some((write) => write.key === target && isSame(write.after, after));
    ledger.check(wasCopied, `untrue: ${name} succeeded, and left out ${key}`);
  }
}

/** The untouched copy that an earlier try left behind must not stop a move, even if its source has been edited since. */
function checkObstacle(ledger: Ledger, { name, operation, startedAt }: Request, message: string): void {
  const { path, to } = operation.intent;
  const [, obstacle] = /"(.*?)"/.exec(message);
  const copy = [...ledger.files.values()].find(({ key }) => isWithin(key, to) && key.endsWith(`/${obstacle}`));
  if (!copy || copy.at > startedAt || copy.source !== path + copy.key.slice(to.length)) return;
  // A retry may get the stored answer of a try from before the copy.
  if (copy.request.operation !== operation && copy.at > operation.startedAt) return;
  // A second write may have put back what the copy replaced.
  if (copy.request.operation.writes.filter(({ key }) => key === copy.key).length > 1) return;
  const isMoreThanAnEdit = ({ kind, intent, before, after }: Write) =>
    !before || !after?.includes(intent.line) || !['append', 'edit'].includes(kind);
  const hasChanged = ledger.writeAfter(copy.request.operation.startedAt, copy.source, isMoreThanAnEdit);
  ledger.check(hasChanged, `stuck: ${name} was refused for ${copy.key}, which a move of the same file had left`);
}

function checkMove(ledger: Ledger, operation: Operation, { files, skipped }: Outcome): void {
  const { name, writes, hadFault } = operation;
  const copies = new Map(writes.filter((write) => write.source).map((write) => [write.source, write]));
  const moved = [...copies.values()].filter((copy) => !skipped.includes(copy.source));
  ledger.check(files === moved.length, `untrue: ${name} answered ${files} files, and moved ${moved.length}`);
  for (const { source } of moved) {
    const removal = ledger.writeAfter(operation.startedAt, source, (write) => !write.after);
    ledger.check(removal, `doubled: ${name} counted ${source} as moved, and it is still there`);
    const isOwn = writes.some((write) => write.key === source && !write.after);
    // Between a crash and its retry, another move may rightly find the source and take it.
    const rival = ledger.writeAfter(
      copies.get(source).request.startedAt,
      source,
      (write) => write.kind === 'move' && !write.after,
    );
    const wasRemoved = ledger.writeAfter(operation.startedAt, source, (write) => write.kind !== 'move' && !write.after);
    ledger.check(
      isOwn || hadFault || wasRemoved || !rival,
      `doubled: ${name} and ${rival?.request.name} both moved ${source}`,
    );
  }
  for (const write of hadFault ? [] : standingWrites(operation)) {
    const isStale = skipped.includes(write.source) && ledger.files.get(write.key) === write && !write.before;
    // If another file has taken the source's name, the copy is the only one of its file, and must stay.
    const isSourceReplaced = ledger.writeAfter(
      operation.startedAt,
      write.source,
      ({ kind, after }) => kind === 'copy' || !after,
    );
    ledger.check(!isStale || isSourceReplaced, `doubled: ${name} skipped ${write.source}, and left a stale copy of it`);
  }
}

/** The keys under a directory that others have written since an operation began. */
const writtenByOthers = (ledger: Ledger, operation: Operation, directory: string): Write[] =>
  ledger.writes.filter(
    (write) =>
      write.at > operation.startedAt && write.request.operation !== operation && isWithin(write.key, directory),
  );

/** After a crash, a write whose trace somebody has purged is named as skipped. */
const countUntraced = ({ hadFault }: Operation, { skipped }: Outcome) => (hadFault ? skipped.length : 0);

function checkCopy(ledger: Ledger, operation: Operation, outcome: Outcome): void {
  const { files } = outcome;
  const { name, intent, writes } = operation;
  const copied = new Set(writes.map((write) => write.key));
  ledger.check(copied.size === ledger.withoutInevitableRepeats(writes).length, `doubled: ${name} wrote a file twice`);
  // A file that was at the target already counts too.
  const there = new Set([
    ...[...ledger.files.keys()].filter((key) => isWithin(key, intent.to)),
    ...writtenByOthers(ledger, operation, intent.to).map((write) => write.key),
    ...copied,
  ]);
  ledger.check(
    files + countUntraced(operation, outcome) >= copied.size && files <= there.size,
    `untrue: ${name} answered ${files} files, copied ${copied.size}, and the target has had ${there.size}`,
  );
}

function checkRemoval(ledger: Ledger, operation: Operation, outcome: Outcome): void {
  const { files } = outcome;
  const { name, intent, writes } = operation;
  // A file that somebody else deleted first counts too.
  const others = writtenByOthers(ledger, operation, intent.path).filter((write) => !write.after);
  ledger.check(
    files + countUntraced(operation, outcome) >= writes.length && files <= writes.length + others.length,
    `untrue: ${name} answered ${files} files, and deleted ${writes.length}`,
  );
}

function checkUndo(ledger: Ledger, request: Request, { undone }: Outcome): void {
  const { name, operation } = request;
  checkAllUndone(ledger, operation);
  checkLinesFollowed(ledger, operation);
  const changed = undone.filter(({ action }) => action !== 'keep').map(({ key }) => key);
  for (const write of standingWrites(operation).filter((write) => write.request === request))
    ledger.check(changed.includes(write.key), `untrue: ${name} changed ${write.key}, and did not say so`);
  for (const key of changed) {
    // A delete leaves no id, so an undo that is resumed takes anybody's delete of the file for its own.
    const { undoneKeys, undoneAt } = operation.family;
    const wasChanged = undoneKeys.has(key) || ledger.writeAfter(undoneAt, key, (write) => !write.after);
    ledger.check(wasChanged, `untrue: ${name} says that it changed ${key}, and no undo has`);
  }
}

/** After a set's first undo, its files are as they were before it, if nobody else has touched any of them. */
function checkAllUndone(ledger: Ledger, operation: Operation): void {
  const { name, intent, family, startedAt } = operation;
  const own = ledger.writes.filter(
    ({ request }) => request.operation.family === family && request.operation !== operation,
  );
  const isSettled = ({ at, kind, request }: Write) => at < startedAt && kind !== 'undo' && !request.operation.hadFault;
  if (intent.path !== family.ids[0] || own.length === 0 || !own.every(isSettled)) return;
  const keys = new Set(own.map(({ key }) => key));
  const isForeign = (write: Write) => !own.includes(write) && write.request.operation !== operation;
  if ([...keys].some((key) => ledger.writeAfter(own[0].at, key, isForeign))) return;
  for (const key of keys) {
    const { before } = own.find((write) => write.key === key);
    ledger.check(
      isSame(ledger.files.get(key)?.after, before),
      `untrue: ${name} succeeded, and did not put back ${key}`,
    );
  }
}

/** After a set's first undo, the lines that it added are gone, wherever others have moved their files. */
function checkLinesFollowed(ledger: Ledger, { name, intent, family, startedAt }: Operation): void {
  if (intent.path !== family.ids[0]) return;
  for (const { key, after } of ledger.files.values()) {
    for (const line of after.filter((it) => family.added.has(it) && ledger.wasOnlyMoved(it))) {
      const { at, request } = ledger.writes.find((write) => write.after?.includes(line));
      const isSettled = at < startedAt && request.operation.endedAt < startedAt && !request.operation.hadFault;
      // Another undo of the set may have been redone meanwhile.
      ledger.check(!isSettled || family.ids.length > 2, `untrue: ${name} succeeded, and left ${line} in ${key}`);
    }
  }
}

/** Each path that nobody else has touched is as it was at the time, unless the answer says why not. */
function checkRewind(ledger: Ledger, operation: Operation, { undone }: Outcome): void {
  const { name, intent, hadFault } = operation;
  const actions = new Map(undone.map(({ key, action }) => [key, action]));
  const touched = writtenByOthers(ledger, operation, intent.path).map(({ key }) => key);
  const keys = [...new Set(ledger.writes.map((write) => write.key))];
  // Writes that race can leave a file and a directory of one name, which no rewind brings back.
  const earlier = keys.filter((key) => ledger.linesAt(key, intent.time));
  const hadClash = earlier.some((key) => earlier.some((other) => other.startsWith(`${key}/`)));
  for (const key of keys) {
    const action = actions.get(key);
    const isPurged = ledger.purges.some((purge) => purge.key === key);
    if (!isWithin(key, intent.path) || key.includes('.undo-') || touched.includes(key)) continue;
    if (action === 'gone' || action === 'conflict') {
      const hasCause = ledger.hasPurged || (action === 'conflict' && (touched.length > 0 || hadFault || hadClash));
      ledger.check(hasCause, `untrue: ${name} called ${key} ${action} for no reason`);
      continue;
    }
    const isBack = isSame(ledger.files.get(key)?.after, ledger.linesAt(key, intent.time));
    ledger.check(
      isBack || (isPurged && !ledger.files.has(key)),
      `untrue: ${name} succeeded, and did not restore ${key}`,
    );
  }
  for (const { key } of standingWrites(operation))
    ledger.check(
      hadFault || ['restore', 'delete'].includes(actions.get(key)) || touched.includes(key) || key.includes('.undo-'),
      `untrue: ${name} changed ${key}, and did not say so`,
    );
}
