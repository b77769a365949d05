import { isWithin } from '../../common/paths.js';
import { splitRecord } from '../../functions/layers/draft/entry-record.js';
import { ENTRIES, fromEntryKey, nameDraft, recordsFolder, tagOfRoot } from '../../functions/layers/draft/layout.js';
import { isExecutable } from '../../functions/storage/executable.js';
import type { StoredObject } from '../../functions/storage/object-store.js';
import { findIntent, findSource, type Ledger, type Operation, type Request, readLines, type Write } from './ledger.js';
import { MergeLedger } from './merge-ledger.js';

/*
 * Follows one draft of the tenant `t`, and judges each write that reaches one of its entries. An entry goes by the
 * storage key of the real file that it covers.
 */

const TOP = 'files/t/';

/** The names that the draft's moves have joined. They may be merged, dropped or discarded together. */
export interface Group {
  keys: Set<string>;
  startedAt: number;
  /** Somebody else has changed one of its real files, or a part of it was dropped. So its merge cannot be foretold. */
  isDisturbed?: boolean;
  /** One of its real files may have another name by now. */
  isDisplaced?: boolean;
}

export class DraftLedger {
  readonly tag: string;
  readonly merges: MergeLedger;
  /** The last write to each entry that lasts. */
  readonly entries = new Map<string, Write>();
  readonly writes: Write[] = [];
  /** The writes whose versions are still in storage. */
  readonly stored = new Set<Write>();
  /** The writes whose removal a discard has begun. */
  readonly doomed = new Set<Write>();
  /** When a discard or a purge removed what the draft stored at a key. */
  readonly purges: { at: number; key: string }[] = [];
  readonly groups = new Map<string, Group>();
  /** The lines that were first written here, and that no merge has put in a real file yet. */
  readonly unmerged = new Set<string>();
  /** When work in the draft last asked to remove each line. */
  readonly removed = new Map<string, number>();
  /** When the last move that took each line from a name began. */
  readonly moved = new Map<string, number>();
  /** When an entry was last written or ended, and when the draft last had none. */
  changedAt = 0;
  private emptyAt = 0;
  private recordsRemovedAt = 0;
  private readonly endedAt = new Map<string, number>();
  readonly prefix: string;
  private readonly records: string;

  constructor(
    readonly ledger: Ledger,
    readonly id: string,
    readonly root = '',
  ) {
    this.tag = tagOfRoot(root);
    const { folder } = nameDraft(id, this.tag);
    this.prefix = `draft/t/${ENTRIES}${folder}/`;
    this.records = recordsFolder(folder);
    this.merges = new MergeLedger(this);
  }

  get name(): string {
    return `${this.root}:${this.id}`;
  }

  /** The files as the draft shows them. */
  get files(): Map<string, Write> {
    return new Map([...new Map([...this.ledger.files, ...this.entries])].filter(([, { after }]) => after));
  }

  wasEmptySince = (at: number): boolean => this.entries.size === 0 || this.emptyAt > at;

  hasEnded = (key: string, since: number): boolean => this.endedAt.get(key) > since;

  /** A request that a whole discard has overtaken may have lost its job or its session, and then starts again. */
  hasForgotten = ({ requests, startedAt }: Operation): boolean => requests > 1 && this.recordsRemovedAt > startedAt;

  noteRecordsRemoved(request: Request, prefix: string): void {
    const { intent } = request.operation;
    if (intent.kind !== 'discard' || intent.draft !== this) return;
    // The bases go before the entries, so the diffs of these are lost from now on.
    for (const [key, write] of this.entries)
      if (this.isReached(key, intent.path && [intent.path])) this.doomed.add(write);
    if (!intent.path && prefix.endsWith(this.records)) this.recordsRemovedAt = this.ledger.now;
    // A whole discard abandons a merge that has stopped, and what that wrote then counts as somebody else's work.
    if (prefix.includes('/receipts/jobs/')) for (const group of this.groups.values()) group.isDisturbed = true;
  }

  /** Whether a request that names these paths may take an entry along. */
  isReached(key: string, paths?: string[]): boolean {
    const keys = [...(this.groups.get(key)?.keys ?? [key])];
    return !paths || paths.some((path) => keys.some((it) => isWithin(it, path)));
  }

  /** Is told what a key of storage holds, and which versions it has, after each call that may have changed it. */
  noteStored(request: Request, stored: string, object: StoredObject | null, versionIds: string[]): void {
    const path = stored.startsWith(this.prefix) && fromEntryKey(stored.slice(this.prefix.length));
    if (!path) return;
    const key = TOP + path;
    const erased = [...this.stored].filter((write) => write.key === key && !versionIds.includes(write.versionId));
    for (const write of erased) this.stored.delete(write);
    if (erased.length > 0) this.purges.push({ at: this.ledger.now, key });
    this.ledger.hasPurged ||= erased.length > 0 && request.operation.intent.kind === 'purge';
    if (this.entries.get(key)?.versionId === object?.versionId) return;
    // A purge may take only an entry's latest versions.
    const uncovered = object && this.writes.find(({ versionId }) => versionId === object.versionId);
    if (uncovered) this.noteUncovered(request, uncovered);
    else if (object) this.notePut(request, key, object);
    else this.noteEnd(request, key);
    this.changedAt = this.ledger.now;
  }

  noteRealWrite(write: Write): void {
    const { request, intent, key, after = [] } = write;
    const isOwn = intent.kind === 'merge' && intent.draft === this;
    const shown = after.find((line) => this.unmerged.has(line));
    this.ledger.check(isOwn || !shown, `leaked: ${request.name} wrote ${shown} to ${key}, from the draft ${this.name}`);
    this.ledger.check(request.operation.draft !== this, `leaked: ${request.name} changed ${key} from within a draft`);
    if (isOwn) this.merges.noteWrite(write);
    for (const line of after) this.unmerged.delete(line);
    const group = this.groups.get(key);
    // The draft's own merge may bring another of its changes here, by following a move.
    if (!group || (isOwn && ![...this.groups.values()].some((it) => it.isDisplaced))) return;
    group.isDisturbed = true;
    group.isDisplaced ||= !intent.line;
  }

  private notePut(request: Request, key: string, object: StoredObject): void {
    const { ledger } = this;
    const { operation, name } = request;
    const { record } = splitRecord(object);
    const file = record.deleted ? null : object;
    const [intent, after] = [findIntent(operation, key, file), readLines(file)];
    ledger.trace(`${name} ${after ? `puts ${key} [${after.join(' ')}]` : `deletes ${key}`} in ${this.name}`);
    ledger.check(operation.draft === this, `leaked: ${name} wrote in the draft ${this.name}, and was not sent to it`);
    const entry = this.entries.get(key);
    const base = entry
      ? undefined
      : ledger.writes.find(({ versionId }) => versionId === (record.base?.versionId ?? ''));
    const write: Write = {
      at: ledger.now,
      time: Date.now(),
      versionId: object.versionId,
      draft: this,
      request,
      intent,
      kind: intent.kind,
      key,
      before: (entry ?? base)?.after,
      after,
      source: findSource(intent, key, after),
      executable: file !== null && isExecutable(file),
    };
    this.join(write, write.source ? [key, write.source] : [key]);
    if (this.entries.size === 0) this.emptyAt = ledger.now;
    this.entries.set(key, write);
    this.writes.push(write);
    this.stored.add(write);
    operation.writes.push(write);

    ledger.checkNoLineTwice(write);
    if (after?.includes(intent.line) && !ledger.firstWritten.has(intent.line)) this.unmerged.add(intent.line);
    for (const line of write.before ?? []) {
      if (!after?.includes(line)) this.noteDropped(write, entry ?? base, line);
      // The file is replaced, although the new one has the line too.
      else if (intent.overwrite && ledger.wasAskedFor(write, line)) this.removed.set(line, ledger.now);
    }
    this.merges.noteDraftWrite(write);
  }

  private join({ request, at }: Write, keys: string[]): void {
    const { startedAt } = request.operation;
    const parts = keys.map((key): Group => {
      // The request may have read the real file before that was written.
      const isStale = !this.entries.has(key) && this.ledger.writeAfter(startedAt, key) !== undefined;
      const group = this.groups.get(key) ?? { keys: new Set([key]), startedAt: at };
      return isStale ? { ...group, isDisturbed: true, isDisplaced: true } : group;
    });
    const group = {
      keys: new Set(parts.flatMap((part) => [...part.keys])),
      startedAt: Math.min(...parts.map((part) => part.startedAt)),
      isDisturbed: parts.some((part) => part.isDisturbed),
      isDisplaced: parts.some((part) => part.isDisplaced),
    };
    for (const key of group.keys) this.groups.set(key, group);
  }

  private noteDropped(write: Write, replaced: Write, line: string): void {
    const { ledger } = this;
    const { request, key } = write;
    if (ledger.wasAskedFor(write, line)) return void this.removed.set(line, ledger.now);
    // A retried move replaces its own copy with the source as it is, also when the draft's change of that has gone.
    const copy = request.operation.writes.find((it) => it.key === key && `${it.after}` === `${replaced.after}`);
    if (write.source && copy && this.hasEnded(write.source, copy.at)) return void this.removed.set(line, ledger.now);
    // While a file has two names, somebody may remove a line under one of them. The other then follows.
    const isLeftover = replaced.source && write.source === replaced.source;
    const { startedAt } = (isLeftover ? replaced.request : request).operation;
    this.moved.set(line, startedAt);
    const isHeld = [...this.files.values()].some(({ after }) => after.includes(line));
    // A move takes its copy back if a slower write, which had not seen that real file, has covered the source.
    const isWithdrawn =
      replaced.request.operation === request.operation && this.groups.get(replaced.source)?.isDisturbed;
    const isBeneath = isWithdrawn && ledger.files.get(replaced.source)?.after.includes(line);
    const since = isLeftover ? 0 : startedAt;
    ledger.check(
      isHeld || isBeneath || this.removed.get(line) > since || ledger.lastRemoved.get(line) > startedAt,
      `lost: ${request.name} took ${line} from ${key} in ${this.name}, its last name, and nobody asked for that`,
    );
  }

  private noteUncovered({ name, operation }: Request, write: Write): void {
    this.ledger.trace(`${name} uncovers [${write.after}] at ${write.key} in ${this.name}`);
    this.ledger.check(operation.intent.kind === 'purge', `lost: ${name} took a version of ${write.key} from a draft`);
    this.join(write, [write.key]);
    this.groups.get(write.key).isDisturbed = true;
    this.entries.set(write.key, write);
    for (const line of write.after ?? []) this.merges.expect(line);
  }

  private noteEnd(request: Request, key: string): void {
    const { ledger, entries } = this;
    const { kind, draft, path } = request.operation.intent;
    const group = this.groups.get(key);
    ledger.trace(`${request.name} ends the entry at ${key} in ${this.name}`);
    if (kind === 'merge' && draft === this) this.merges.noteRelease(request, entries.get(key), group);
    else {
      const isOvertaken = ledger.purges.some((it) => it.key === key && it.at >= request.startedAt);
      const isDiscarded = kind === 'discard' && draft === this && this.isReached(key, path && [path]);
      // A writer takes back an entry whose base a purge has overtaken.
      const isPurged = kind === 'purge' || (request.operation.draft === this && isOvertaken);
      ledger.check(isDiscarded || isPurged, `lost: ${request.name} took ${key} out of ${this.name}`);
      if (isDiscarded) this.merges.noteDiscard(entries.get(key));
      group.isDisturbed = true;
    }
    entries.delete(key);
    this.endedAt.set(key, ledger.now);
    if (![...group.keys].some((it) => entries.has(it))) for (const it of group.keys) this.groups.delete(it);
  }
}
