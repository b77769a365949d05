import type { MergeRequest } from '../../common/contract/drafts.js';
import type { DraftLedger, Group } from './draft-ledger.js';
import type { Operation, Request, Write } from './ledger.js';

/* Judges what the merges of one draft do to the real files, and which entries they take out of the draft. */

export const CRASHES = 'crashes during a merge';
export const LATE_WRITES = 'writes during a merge';

/** What a reviewer asked for, with all its tries. */
export interface Merge {
  body: MergeRequest;
  /** The storage key that the paths in `body` start from. */
  top: string;
  review: { text: string; startedAt: number; endedAt: number };
  operations: Operation[];
  endedAt?: number;
  /** The change set that its answer named. An equal request may have begun that. */
  changeSet?: string;
  /** Since when it is known to have no work left that another merge could finish. */
  overAt?: number;
}

/** When the first of some merges began. */
export const findStart = (merges: Merge[]): number => Math.min(...merges.map((it) => it.operations[0].startedAt));

export class MergeLedger {
  readonly all: Merge[] = [];
  /** How many more times a merge may bring each line: once for each time that the draft has put it in a file. */
  private readonly due = new Map<string, number>();
  /** The lines that a merge has taken from the real files and left only in the draft. */
  private readonly owed = new Set<string>();
  private readonly discarded = new Set<string>();
  /** The requests that have changed a file or an entry. */
  readonly begun = new Set<Request>();

  constructor(private readonly draft: DraftLedger) {}

  /** Whether a request that has changed something is still running. */
  get isUnderWay(): boolean {
    return [...this.begun].some(({ endedAt }) => endedAt === undefined);
  }

  /** A merge, and those that may have stopped part way, since it does their work first. */
  listActing(merge?: Merge): Merge[] {
    const since = merge ? findStart([merge]) : Number.POSITIVE_INFINITY;
    const mayHaveStopped = ({ overAt, operations }: Merge) =>
      !(overAt <= since) && operations.some((it) => it.hadFault);
    const isJoined = (it: Merge) => it === merge || (it.changeSet && it.changeSet === merge?.changeSet);
    return this.all.filter((it) => !it.body.dryRun && (isJoined(it) || mayHaveStopped(it)));
  }

  /** Where one merge may have done another's work, the undo of either may take it back. */
  shareWork(merge?: Merge): void {
    const operations = this.listActing(merge).flatMap((it) => it.operations);
    if (!merge || operations.length < 2) return;
    for (const operation of operations) {
      operation.hadFault = true;
      for (const { family } of operations) {
        for (const set of ['added', 'removed']) for (const line of family[set]) operation.family[set].add(line);
        for (const line of family.restored.keys()) operation.family.copied.add(line);
      }
    }
  }

  noteCrash(request: Request): void {
    if (this.begun.has(request)) this.draft.ledger.count(CRASHES);
  }

  noteDraftWrite({ before, after = [] }: Write): void {
    for (const line of after) this.discarded.delete(line);
    for (const line of after) if (!before?.includes(line)) this.expect(line);
    if (this.isUnderWay) this.draft.ledger.count(LATE_WRITES);
  }

  expect(line: string): void {
    this.due.set(line, (this.due.get(line) ?? 0) + 1);
  }

  noteDiscard({ key, after = [] }: Write): void {
    for (const line of after) if (!this.isHeld(line, key)) this.discarded.add(line);
  }

  noteWrite(write: Write): void {
    const { ledger, unmerged } = this.draft;
    const { request, intent, key, before, after = [] } = write;
    const acting = this.begin(request);
    const isMoved = this.draft.groups.get(key)?.keys.size > 1;
    for (const line of after.filter((it) => !before?.includes(it))) {
      this.owed.delete(line);
      ledger.check(
        !unmerged.has(line) || !this.discarded.has(line),
        `leaked: ${request.name} wrote ${line} to ${key}, after it was discarded`,
      );
      // A line that a resolution has dropped may be in the base since, so no diff adds it. Force brings it all the
      // same.
      const holder = [...this.draft.entries.values()].find((entry) => entry.after?.includes(line));
      const mayBeInBase = ({ review }: Merge) => holder?.at < review.endedAt && this.wasDropped(holder.key);
      const wasShown = acting.some(
        (it) => !it.body.revision || it.review.text.replaceAll('\\r', '').includes(`+${line}\\n`) || mayBeInBase(it),
      );
      ledger.check(
        wasShown || !unmerged.has(line),
        `unapproved: ${request.name} wrote ${line} to ${key}, which its review never showed`,
      );
      // A merge moves a file as it was at the plan, as if that had come before a later write to the old name.
      if (ledger.countHolders(line) > 1 || (ledger.lastRemoved.get(line) > findStart(acting) && isMoved)) continue;
      const due = this.due.get(line) ?? 0;
      this.due.set(line, Math.max(0, due - 1));
      ledger.check(
        due > 0 || this.isForced(intent.merge, key),
        `doubled: ${request.name} brought ${line} back to ${key}, and the draft did not ask for that`,
      );
    }
  }

  /** Whether a merge may take a line from a real file. */
  mayRemove({ intent, key }: Write, line: string): boolean {
    const { ledger, removed, moved } = this.draft;
    // While a moved line has two names, somebody may remove it under one of them.
    if (removed.has(line) || ledger.lastRemoved.get(line) > moved.get(line)) return true;
    // That includes the undo of a merge that has made only the new name.
    const isUndo = ({ at, kind, before, after }: Write) =>
      kind === 'undo' && at > moved.get(line) && before?.includes(line) && !after?.includes(line);
    if (ledger.writes.some(isUndo)) return true;
    if (this.isForced(intent.merge, key, ledger.firstWritten.get(line))) return true;
    // Of a file's two copies, either may count as the file, and the other is then a new one.
    if (this.isHeld(line) && this.hasLeftover(key) && ledger.countHolders(line) === 0) this.owed.add(line);
    return this.owed.has(line);
  }

  noteRelease(request: Request, { key, after, executable }: Write, group: Group): void {
    const { draft } = this;
    const { ledger, unmerged } = draft;
    const { name } = request;
    const acting = this.begin(request);
    const isChosen = ({ body: { paths }, top }: Merge) =>
      draft.isReached(
        key,
        paths?.map((path) => top + path),
      );
    ledger.check(acting.some(isChosen), `untrue: ${name} took ${key} out of the draft, and was not asked to`);
    if (this.wasDropped(key)) return;
    const lost = after?.find((line) => unmerged.has(line) || this.owed.has(line));
    ledger.check(
      !lost || this.isHeld(lost, key),
      `lost: ${name} took ${lost} out of the draft at ${key}, and has not merged it`,
    );
    const real = ledger.files.get(key);
    ledger.check(
      group.isDisturbed || (`${real?.after}` === `${after}` && (real?.executable ?? false) === executable),
      `lost: ${name} left [${real?.after}] at ${key}, where the draft had [${after}] and nobody else has written`,
    );
  }

  /** Whether a resolution may have dropped the draft's change at a key. */
  wasDropped(key: string): boolean {
    const { draft } = this;
    const { startedAt } = draft.groups.get(key);
    return this.all.some(
      ({ body: { resolve = [], dryRun }, top, endedAt }) =>
        !dryRun &&
        !(endedAt < startedAt) &&
        resolve.some(({ path, use }) => use === 'current' && draft.isReached(key, [top + path])),
    );
  }

  /** Whether a resolution lets the draft's file replace the real one at a key, as written at some moment. */
  private isForced(merge: Merge, key: string, writtenAt = 0): boolean {
    const { draft } = this;
    return this.listActing(merge).some(({ body: { resolve = [] }, top, review, endedAt }) =>
      resolve.some(({ path, use, etag }) => {
        const isAboutKey = draft.isReached(key, [top + path]) || draft.groups.get(top + path)?.isDisplaced;
        return use === 'draft' && isAboutKey && !(writtenAt > (etag === undefined ? endedAt : review.endedAt));
      }),
    );
  }

  /** Whether a move from this key has left a second copy in the draft, because it stopped or had to copy again. */
  private hasLeftover(key: string): boolean {
    const isLeftover = ({ source, request: { operation } }: Write) =>
      source === key &&
      operation.writes.filter((it) => it.source === key).length >
        operation.writes.filter((it) => it.key === key).length;
    return this.draft.writes.some(isLeftover);
  }

  private isHeld(line: string, exceptAt?: string): boolean {
    return [...this.draft.entries.values()].some(({ key, after }) => key !== exceptAt && after?.includes(line));
  }

  private begin(request: Request): Merge[] {
    const { merge } = request.operation.intent;
    this.draft.ledger.check(!merge.body.dryRun, `untrue: ${request.name} is a dry run, and changed something`);
    this.begun.add(request);
    return this.listActing(merge);
  }
}
