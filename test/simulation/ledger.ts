import { createHash } from 'node:crypto';
import { isWithin } from '../../functions/core/paths.js';
import type { StoredObject } from '../../functions/storage/object-store.js';

/*
 * Every line that a client writes is unique, so its fate can be followed. The ledger sees each write that reaches a
 * file, with the request that made it, and judges it at once. It knows what clients asked for, and nothing of how the
 * service works. All its paths are whole storage keys.
 */

/** What a client asked for. */
export interface Intent {
  kind: 'write' | 'append' | 'edit' | 'delete' | 'purge' | 'restore' | 'move' | 'copy' | 'removeTree' | 'undo' | 'read';
  path?: string;
  to?: string;
  overwrite?: boolean;
  /** The line that it adds, and for an edit the one that it replaces. */
  line?: string;
  old?: string;
}

/** A change set with its undos and redos, and the lines that its own writes added, removed and copied. */
export class Family {
  /** The set's id, then that of its undo, and so on. */
  readonly ids: string[] = [];
  readonly added = new Set<string>();
  readonly removed = new Set<string>();
  readonly copied = new Set<string>();
  readonly undoneKeys = new Set<string>();
}

/** One wish of one user, with all its retries. */
export interface Operation {
  name: string;
  intent: Intent;
  family: Family;
  startedAt: number;
  writes: Write[];
  /** Something went wrong for one of its requests. */
  hadFault?: boolean;
  /** When the user was shown what they then approved. */
  shownAt?: number;
}

export interface Request {
  name: string;
  operation: Operation;
  startedAt: number;
}

export interface Write {
  at: number;
  request: Request;
  kind: Intent['kind'];
  key: string;
  before?: string[];
  after?: string[];
  /** For the copy that a move has made: the file that it came from. */
  source?: string;
}

export const LINE = /\b[a-z]+-line-\d+\b/g;

export class Ledger {
  /** Counts events, which orders them. */
  now = 0;
  readonly files = new Map<string, Write>();
  readonly writes: Write[] = [];
  readonly events: string[] = [];
  readonly violations: string[] = [];
  private readonly firstWritten = new Map<string, number>();
  private readonly lastRemoved = new Map<string, number>();
  private readonly start = Date.now();

  trace(event: string): void {
    this.now++;
    if (this.violations.length === 0) this.events.push(`${String(Date.now() - this.start).padStart(7)} ms  ${event}`);
  }

  /** Two runs with the same fingerprint had the same events at the same times. */
  get fingerprint(): string {
    return createHash('sha256').update(this.events.join('\n')).digest('hex').slice(0, 16);
  }

  check(holds: unknown, violation: string): void {
    if (holds) return;
    this.trace(`VIOLATION ${violation}`);
    this.violations.push(violation);
  }

  noteFault(request: Request, event: string): void {
    request.operation.hadFault = true;
    this.trace(`${request.name}: ${event}`);
  }

  noteWrite(request: Request, key: string, object: StoredObject | null): void {
    const { operation } = request;
    const { intent, family } = operation;
    const replaced = this.files.get(key);
    const after = object ? (Buffer.from(object.body).toString().match(LINE) ?? []) : undefined;
    if (!replaced && !after) return;
    this.trace(`${request.name} ${after ? `puts ${key} [${after.join(' ')}]` : `deletes ${key}`}`);
    const write: Write = { at: this.now, request, kind: intent.kind, key, before: replaced?.after, after };
    if (intent.kind === 'move' && after && isWithin(key, intent.to))
      write.source = intent.path + key.slice(intent.to.length);
    if (after) this.files.set(key, write);
    else this.files.delete(key);
    this.writes.push(write);
    operation.writes.push(write);
    if (intent.kind === 'undo') family.undoneKeys.add(key);
    // A turn's id is seen here before its client has it, so that others can undo a turn that is still running.
    const changeSet = object?.metadata['afs-change-set'];
    if (changeSet?.startsWith('turn-') && family.ids.length === 0) family.ids.push(changeSet);

    this.check(new Set(after).size === (after?.length ?? 0), `doubled: ${key} holds a line twice`);
    for (const line of after ?? []) if (!write.before?.includes(line)) this.noteAdded(write, line);
    for (const line of write.before ?? []) if (!after?.includes(line)) this.noteDropped(write, replaced, line);
  }

  /** The first write to a key after some moment that fits `test`. */
  writeAfter(at: number, key: string, test: (write: Write) => boolean = () => true): Write | undefined {
    return this.writes.find((write) => write.at > at && write.key === key && test(write));
  }

  private noteAdded({ request, kind, key }: Write, line: string): void {
    const { intent, family, shownAt } = request.operation;
    if (!this.firstWritten.has(line)) this.firstWritten.set(line, this.now);
    if (line === intent.line) family.added.add(line);
    else if (kind === 'copy' || kind === 'restore') family.copied.add(line);
    const wasShown = shownAt === undefined || line === intent.line || this.firstWritten.get(line) < shownAt;
    this.check(wasShown, `unapproved: ${request.name} wrote ${line} to ${key}, which its approval never showed`);
  }

  private noteDropped(write: Write, replaced: Write, line: string): void {
    const { request, key } = write;
    if (this.wasAskedFor(write, line)) {
      this.lastRemoved.set(line, this.now);
      if (write.kind !== 'undo') request.operation.family.removed.add(line);
      return;
    }
    if ([...this.files.values()].some((file) => file.after.includes(line))) return;
    // While a file has two names, somebody may remove a line under one of them. The other then follows, as it would
    // have if the requests had come one after the other.
    const isLeftover = replaced.source && !this.writeAfter(replaced.at, replaced.source, (later) => !later.after);
    const since = isLeftover ? replaced.request.operation.startedAt : request.startedAt;
    this.check(
      this.lastRemoved.get(line) > since,
      `lost: ${request.name} took ${line} from ${key}, its last name, and nobody asked for that`,
    );
  }

  private wasAskedFor({ request, kind, key, after }: Write, line: string): boolean {
    const { intent, family } = request.operation;
    // A turn that fails may take back what it has added.
    if (line === intent.line) return true;
    switch (kind) {
      case 'write':
      case 'delete':
      case 'purge':
      case 'removeTree':
        return isWithin(key, intent.path);
      case 'edit':
        return line === intent.old;
      case 'move':
      case 'copy':
        return intent.overwrite && after !== undefined && isWithin(key, intent.to);
      case 'undo':
        // The undo of a copy removes the last name only if somebody has removed the original.
        return (
          family.added.has(line) || family.removed.has(line) || (family.copied.has(line) && this.lastRemoved.has(line))
        );
      default:
        return false;
    }
  }
}
