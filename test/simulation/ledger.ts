import { createHash } from 'node:crypto';
import { isWithin } from '../../common/paths.js';
import { isExecutable } from '../../functions/storage/executable.js';
import type { StoredObject } from '../../functions/storage/object-store.js';
import type { DraftLedger } from './draft-ledger.js';
import type { Merge } from './merge-ledger.js';

/*
 * Every line that a client writes is unique, so its fate can be followed. The ledger sees each write that reaches a
 * file, with the request that made it, and judges it at once. It knows what clients asked for, and nothing of how the
 * service works. All its paths are whole storage keys.
 */

/** What a client asked for. */
export interface Intent {
  kind:
    | 'write'
    | 'append'
    | 'edit'
    | 'delete'
    | 'purge'
    | 'restore'
    | 'rewind'
    | 'move'
    | 'copy'
    | 'removeTree'
    | 'undo'
    | 'batch'
    | 'unzip'
    | 'merge'
    | 'discard'
    | 'read';
  path?: string;
  to?: string;
  overwrite?: boolean;
  keepCurrent?: boolean;
  /** The bit that a write names. */
  executable?: boolean;
  /** The time that a directory is restored to, which is called a rewind here. */
  time?: number;
  /** The line that it adds, and for an edit the one that it replaces. */
  line?: string;
  old?: string;
  /** The writes or deletes of a batch or a ZIP, each of another file. */
  parts?: Intent[];
  /** The draft that it reviews, merges or discards. */
  draft?: DraftLedger;
  merge?: Merge;
}

/** A change set with its undos and redos, and the lines that its own writes added, removed and copied. */
export class Family {
  /** The set's id, then that of its undo, and so on. */
  readonly ids: string[] = [];
  readonly added = new Set<string>();
  readonly removed = new Set<string>();
  readonly copied = new Set<string>();
  /** How often a move or an undo has put a line somewhere without taking it from elsewhere, which is in effect a copy. */
  readonly restored = new Map<string, number>();
  /** When its first undo was asked for. */
  undoneAt?: number;
  readonly undoneKeys = new Set<string>();
}

/** One wish of one user, with all its retries. */
export interface Operation {
  name: string;
  intent: Intent;
  /** The calls that a turn has made before. After a crash it may make one of them again. */
  earlier?: Intent[];
  family: Family;
  /** The draft that its requests are in. */
  draft?: DraftLedger;
  startedAt: number;
  /** When its last answer came. */
  endedAt?: number;
  writes: Write[];
  requests: number;
  /** Something went wrong for one of its requests. */
  hadFault?: boolean;
  /** When the user was shown what they then approved. */
  shownAt?: number;
}

export interface Request {
  name: string;
  operation: Operation;
  startedAt: number;
  endedAt?: number;
}

export interface Write {
  at: number;
  time: number;
  versionId?: string;
  /** Is set if it reached an entry of this draft, and no real file. */
  draft?: DraftLedger;
  request: Request;
  intent: Intent;
  kind: Intent['kind'];
  key: string;
  before?: string[];
  after?: string[];
  executable: boolean;
  /** For the copy that a move has made: the file that it came from. */
  source?: string;
  /** Who made the file, under whichever name. It is not known of one that an undo or a restore has brought back. */
  maker?: Family;
}

export const LINE = /\b[a-z]+-line-\d+\b/g;

/** Whether a write can be the work of this call of a turn. */
function fits({ kind, path, to, line }: Intent, key: string, object: StoredObject | null): boolean {
  if (line) return key === path && readLines(object)?.includes(line) === true;
  if (to && isWithin(key, to)) return kind === 'move' || object !== null;
  return kind !== 'copy' && path !== undefined && isWithin(key, path) && !object;
}

export function findIntent(
  { intent, earlier = [], writes }: Operation,
  key: string,
  object: StoredObject | null,
): Intent {
  const fitting = [intent, ...earlier].flatMap((it) => it.parts ?? it).filter((it) => fits(it, key, object));
  // A turn that is resumed may make a call after the model has already asked for the next.
  const unmade = fitting.find((it) => it.line && !writes.some((write) => write.intent === it));
  return unmade ?? fitting[0] ?? intent;
}

/** The file that a write has copied, if it is a move's. */
export const findSource = ({ kind, path, to }: Intent, key: string, after?: string[]): string | undefined =>
  kind === 'move' && after && isWithin(key, to) ? path + key.slice(to.length) : undefined;

export const readLines = (object: StoredObject | null): string[] | undefined =>
  object ? (Buffer.from(object.body).toString().match(LINE) ?? []) : undefined;

/** An intent as the events show it. */
export const describeIntent = ({ draft, merge, ...intent }: Intent): string =>
  JSON.stringify({ ...intent, draft: draft?.name, ...merge?.body });

export class Ledger {
  /** Counts events, which orders them. */
  now = 0;
  readonly files = new Map<string, Write>();
  readonly writes: Write[] = [];
  readonly events: string[] = [];
  readonly violations: string[] = [];
  /** How many operations of each kind ended in each way, and how often some rare things happened. */
  readonly tally: Record<string, number> = {};
  readonly drafts: DraftLedger[] = [];
  readonly firstWritten = new Map<string, number>();
  readonly lastRemoved = new Map<string, number>();
  /** The lines of every file that somebody has asked to remove or to replace, if only with equal bytes. */
  private readonly everReplaced = new Set<string>();
  private readonly mayRepeat = new Set<string>();
  /** A purge has removed something, or was cut short after it may have said that it would. */
  hasPurged = false;
  readonly purges: { at: number; key: string }[] = [];
  private readonly start = Date.now();

  trace(event: string): void {
    this.now++;
    if (this.violations.length === 0) this.events.push(`${String(Date.now() - this.start).padStart(7)} ms  ${event}`);
  }

  /** Two runs with the same fingerprint had the same events at the same times. */
  get fingerprint(): string {
    return createHash('sha256').update(this.events.join('\n')).digest('hex').slice(0, 16);
  }

  count(event: string): void {
    this.tally[event] = (this.tally[event] ?? 0) + 1;
  }

  check(holds: unknown, violation: string): void {
    if (holds) return;
    this.trace(`VIOLATION ${violation}`);
    this.violations.push(violation);
  }

  noteFault(request: Request, event: string): void {
    request.operation.hadFault = true;
    this.hasPurged ||= request.operation.intent.kind === 'purge';
    this.trace(`${request.name}: ${event}`);
  }

  noteWrite(request: Request, key: string, object: StoredObject | null): void {
    const { operation } = request;
    const { family } = operation;
    const intent = findIntent(operation, key, object);
    const replaced = this.files.get(key);
    const after = readLines(object);
    if (intent.kind === 'purge') this.purges.push({ at: this.now, key });
    this.hasPurged ||= intent.kind === 'purge';
    // A purge of old versions leaves the file as it is.
    if (replaced?.versionId === object?.versionId) return;
    this.trace(`${request.name} ${after ? `puts ${key} [${after.join(' ')}]` : `deletes ${key}`}`);
    const write: Write = {
      at: this.now,
      time: Date.now(),
      versionId: object?.versionId,
      request,
      intent,
      kind: intent.kind,
      key,
      before: replaced?.after,
      after,
      source: findSource(intent, key, after),
      executable: object !== null && isExecutable(object),
    };
    if (after) this.checkBit(write, replaced);
    if (intent.kind === 'rewind' && !key.includes('.undo-')) this.checkRewound(write, replaced);
    // A move's put over its own copy may be putting back what that copy replaced.
    if (write.source) write.maker = write.source === replaced?.source ? undefined : this.files.get(write.source)?.maker;
    else if (intent.kind === 'copy' || (intent.line && !replaced)) write.maker = family;
    else if (intent.line) write.maker = replaced.maker;
    if (after) this.files.set(key, write);
    else this.files.delete(key);
    this.writes.push(write);
    operation.writes.push(write);
    if (intent.kind === 'undo') family.undoneKeys.add(key);
    // A turn's id is seen here before its client has it, so that others can undo a turn that is still running.
    const changeSet = object?.metadata['afs-change-set'];
    if (changeSet?.startsWith('turn-') && family.ids.length === 0) family.ids.push(changeSet);

    this.checkNoLineTwice(write);
    for (const draft of this.drafts) draft.noteRealWrite(write);
    for (const line of after ?? []) if (!write.before?.includes(line)) this.noteAdded(write, line);
    for (const line of write.before ?? []) {
      if (!after?.includes(line)) this.noteDropped(write, replaced, line);
      if (this.wasAskedFor(write, line) && (intent.overwrite || !after?.includes(line))) this.everReplaced.add(line);
    }
    intent.draft?.merges.shareWork(intent.merge);
  }

  checkNoLineTwice(write: Write): void {
    const { intent, key, after } = write;
    const { operation } = write.request;
    // A failed turn takes its line back before it is retried, but somebody may have copied the line meanwhile.
    const hasLine = (lines?: string[]) => lines?.includes(intent.line);
    // Or somebody else has removed it first, and has since undone that.
    const removals = this.writes.filter(({ before, after }) => hasLine(before) && !hasLine(after));
    const isAskedFor = ({ kind }: Write) => operation.earlier && ['delete', 'removeTree', 'rewind'].includes(kind);
    const wasTakenBack = removals.some((it) => it.request.operation === operation || isAskedFor(it));
    const isForgotten = write.draft?.hasForgotten(operation);
    if ((wasTakenBack || isForgotten) && hasLine(write.before) && hasLine(after)) this.mayRepeat.add(intent.line);
    const unique = after?.filter((line) => !this.mayRepeat.has(line)) ?? [];
    this.check(new Set(unique).size === unique.length, `doubled: ${key} holds a line twice`);
  }

  countHolders(line: string): number {
    return [...this.files.values()].filter(({ after }) => after.includes(line)).length;
  }

  /** What a key held at a time. */
  linesAt(key: string, time: number): string[] | undefined {
    return this.writes.findLast((write) => write.key === key && write.time <= time)?.after;
  }

  /** Whether a line has been in one file only, which nothing but moves that went well have given other names. */
  wasOnlyMoved(line: string): boolean {
    const [, ...arrivals] = this.writes.filter(({ before, after }) => after?.includes(line) && !before?.includes(line));
    const isWholeMove = ({ at, source, request: { operation } }: Write) =>
      !operation.hadFault &&
      operation.writes.some((own) => own.at > at && own.key === source && own.before?.includes(line) && !own.after);
    return arrivals.every(isWholeMove);
  }

  /** The first write to a key after some moment that fits `test`. */
  writeAfter(at: number, key: string, test: (write: Write) => boolean = () => true): Write | undefined {
    return this.writes.find((write) => write.at > at && write.key === key && test(write));
  }

  /**
   * Leaves out the repeats that are not promised against. A try that overlaps its twin may land after the file has
   * come back to the same bytes, since S3's conditions compare content. And a purge or a discard removes all trace of
   * the first try.
   */
  withoutInevitableRepeats(writes: Write[]): Write[] {
    const isBackAsSeen = (first: Write, again: Write) =>
      (again.draft ?? this).writes.some(
        ({ at, key, before }) =>
          key === again.key && at > again.request.startedAt && at <= first.at && `${before}` === `${again.before}`,
      );
    const excuses = (first: Write, again: Write) =>
      first.key === again.key &&
      first.at < again.at &&
      ((first.request !== again.request &&
        (isBackAsSeen(first, again) || again.draft?.hasForgotten(again.request.operation))) ||
        (again.draft ?? this).purges.some(({ at, key }) => key === again.key && at > first.at && at < again.at));
    return writes.filter((again) => !writes.some((first) => excuses(first, again)));
  }

  /**
   * A new line comes with the bit that its write names, or else the file's own. Old content comes with a bit that it
   * had.
   */
  private checkBit({ request, intent, kind, key, after, executable }: Write, replaced?: Write): void {
    const earlier = this.writes.filter((write) => `${write.after}` === `${after}`);
    // An undo merges the bit apart from the bytes, and so does a turn that fails.
    if (kind === 'undo' || kind === 'merge' || (intent.line && !after.includes(intent.line))) return;
    // The service writes a conversation file by itself, whatever bit the turn's calls name.
    if (key.includes('/conversations/')) return;
    const allowed = intent.line
      ? [intent.executable ?? replaced?.executable ?? false]
      : earlier.map((write) => write.executable);
    this.check(allowed.includes(executable), `untrue: ${request.name} left ${key} with the wrong executable bit`);
  }

  /** A rewind writes only what was there at its time, and spares what others have written since its own first write. */
  private checkRewound({ request, intent, key, before, after }: Write, replaced?: Write): void {
    const wanted = this.linesAt(key, intent.time);
    this.check(
      `${wanted}` === `${after}`,
      `untrue: ${request.name} left [${after}] at ${key}, which held [${wanted}] at its time`,
    );
    const [first] = request.operation.writes;
    const isLater = first && replaced?.at > first.at && replaced.request.operation !== request.operation;
    const isNew = (line: string) => this.firstWritten.get(line) > first.at && !after?.includes(line);
    this.check(!(isLater && before.some(isNew)), `lost: ${request.name} wrote over ${key}, which changed while it ran`);
  }

  private noteAdded({ request, intent, kind, key, before }: Write, line: string): void {
    const { family, shownAt } = request.operation;
    if (!this.firstWritten.has(line)) this.firstWritten.set(line, this.now);
    // A rewind over a file is an edit of it.
    if (line === intent.line || (kind === 'rewind' && before) || (kind === 'merge' && this.countHolders(line) === 1))
      family.added.add(line);
    else if (['undo', 'move', 'merge'].includes(kind)) family.restored.set(line, (family.restored.get(line) ?? 0) + 1);
    else if (['copy', 'restore', 'rewind'].includes(kind)) family.copied.add(line);
    const wasShown = shownAt === undefined || line === intent.line || this.firstWritten.get(line) < shownAt;
    // A move that is given up puts back what its copy replaced.
    const isPutBack = () => kind === 'move' && this.writeAfter(0, key, ({ before }) => before?.includes(line));
    this.check(
      wasShown || isPutBack(),
      `unapproved: ${request.name} wrote ${line} to ${key}, which its approval never showed`,
    );
  }

  private noteDropped(write: Write, replaced: Write, line: string): void {
    const { request, key } = write;
    const { family } = request.operation;
    const holders = [...this.files.values()].filter((file) => file.after.includes(line));
    const isMoved = holders.some((file) => file.request.operation === request.operation);
    if (isMoved && (['undo', 'merge'].includes(write.kind) || (write.kind === 'move' && !write.after))) {
      // A move over an equal file has added nothing.
      family.restored.set(line, Math.max(0, (family.restored.get(line) ?? 0) - 1));
      // A merge may bring a copy of a line, and replace the original as asked. Its redo does those in any order.
      if (write.kind === 'merge' && this.wasAskedFor(write, line)) family.removed.add(line);
      return;
    }
    // Once somebody has moved an equal file over a set's copy, that name is no longer the copy's to give up.
    const isMovedOver =
      replaced.source && replaced.before?.includes(line) && ![undefined, family].includes(replaced.maker);
    const isOnlyCopied = family.copied.has(line) && !family.added.has(line) && !family.removed.has(line);
    this.check(
      !(write.kind === 'undo' && isMovedOver && isOnlyCopied && holders.length === 0),
      `lost: ${request.name} took ${line} from ${key}, where another file had replaced the set's copy`,
    );
    if (this.wasAskedFor(write, line)) {
      this.lastRemoved.set(line, this.now);
      if (write.kind !== 'undo') family.removed.add(line);
      return;
    }
    if (holders.length > 0) return;
    // While a file has two names, somebody may remove a line under one of them. The other then follows, as it would
    // have if the requests had come one after the other.
    const isLeftover = replaced.source && !this.writeAfter(replaced.at, replaced.source, (later) => !later.after);
    // An undo and a redo may have taken a move's own copy away and brought it back.
    const isOwnCopy = request.operation.writes.some(
      (it) => it.source && it.key === key && `${it.after}` === `${replaced.after}`,
    );
    const { startedAt: since } = isLeftover ? replaced.request.operation : isOwnCopy ? request.operation : request;
    this.check(
      this.lastRemoved.get(line) > since,
      `lost: ${request.name} took ${line} from ${key}, its last name, and nobody asked for that`,
    );
  }

  wasAskedFor(write: Write, line: string): boolean {
    const { request, intent, kind, key, after } = write;
    const { family } = request.operation;
    // A turn that fails may take back what it has added.
    if (line === intent.line) return true;
    switch (kind) {
      case 'write':
      case 'delete':
      case 'purge':
      case 'removeTree':
      case 'rewind':
        return isWithin(key, intent.path);
      case 'edit':
        return line === intent.old;
      case 'move':
      case 'copy':
        return intent.overwrite && after !== undefined && isWithin(key, intent.to);
      case 'merge':
        return intent.draft.merges.mayRemove(write, line);
      case 'undo':
        // The undo of a copy removes the last name only if somebody has removed the original.
        return (
          family.added.has(line) ||
          family.removed.has(line) ||
          ((family.copied.has(line) || family.restored.get(line) > 0) && this.everReplaced.has(line))
        );
      default:
        return false;
    }
  }
}
