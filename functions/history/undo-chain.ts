import type { ChangeSet } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { remember } from '../core/remember.js';
import {
  type ChangeSetHeader,
  changeKeys,
  headers,
  requireState,
  UNDO_PREFIX,
  undoIdOf,
} from '../files/change-sets/records.js';
import type { Scope } from '../files/scope.js';
import { type LandedWrite, readLandedWrites, type WritesByFile } from './landed-writes.js';
import { summarize } from './summarize.js';

/* An undo is a change set too. So a set heads a chain: its undo, the undo of that (a redo), and so on. */

const MAX_UNDO_DEPTH = 200;

interface Link {
  id: string;
  files: WritesByFile;
}

const writesIn = (files: WritesByFile): LandedWrite[] => [...files.values()].flat();

const revertedBy = (undos: Link[]): Set<string> =>
  undos.reduceRight(
    (redone, { files }) =>
      new Set(writesIn(files).flatMap((write) => (redone.has(write.writeId) ? [] : (write.reverts ?? [])))),
    new Set<string>(),
  );

/** Whether the files are, on balance, unchanged by their writes other than these. */
function leavesNothing(files: WritesByFile, undone: Set<string>): boolean {
  const standing = [...files].map(([key, all]) => [key, all.filter((write) => !undone.has(write.writeId))] as const);
  return summarize(new Map(standing.filter(([, left]) => left.length > 0))).length === 0;
}

/** Reads one scope's chains for one request. It reads each set once, since a list may hold many sets of one chain. */
export class UndoChains {
  private readonly readWrites: (id: string) => Promise<WritesByFile>;
  private readonly readHeader: (id: string) => Promise<ChangeSetHeader | null>;

  constructor(scope: Scope, options: CallOptions) {
    this.readWrites = oncePerId((id) => readLandedWrites(scope, id, options));
    this.readHeader = oncePerId((id) => headers.read(requireState(scope), changeKeys.header(id), options));
  }

  /** The ids of a set's writes that an undo has taken out, and that no redo has put back. */
  async undoneWrites(id: string): Promise<Set<string>> {
    return revertedBy(await this.readUndos(id));
  }

  /** How far a set with these files is undone, and what takes it either way from there. */
  async readUndoState(set: Link): Promise<Pick<ChangeSet, 'undone' | 'toUndo' | 'toRedo'>> {
    const undos = await this.readUndos(set.id);
    const reverted = revertedBy(undos);
    const chain = [set, ...undos];
    // Undoing the last set gives each undo and redo an entry of its own. It is enough only if each took back all of the one before.
    const isWhole = undos.every((undo, at) => leavesNothing((chain[at] as Link).files, revertedBy([undo])));
    const last = isWhole ? chain.at(-1)?.id : undefined;
    if (!writesIn(set.files).some((write) => reverted.has(write.writeId))) return { toUndo: last ?? set.id };
    const toRedo = last ?? undoIdOf(set.id);
    return leavesNothing(set.files, reverted) ? { undone: 'all', toRedo } : { undone: 'part', toUndo: set.id, toRedo };
  }

  /** For an undo: the set at the head of its chain, and whether this one makes that set's changes again. */
  async findOrigin({ undoes }: ChangeSetHeader): Promise<Pick<ChangeSet, 'original' | 'isRedo'>> {
    let original = undoes;
    for (let depth = 1; original !== undefined && depth <= MAX_UNDO_DEPTH + 1; depth++) {
      if (!original.startsWith(UNDO_PREFIX)) return { original, isRedo: depth % 2 === 0 };
      original = (await this.readHeader(original))?.undoes;
    }
    return {};
  }

  /** The sets that follow this one in its chain, oldest first. */
  private async readUndos(id: string): Promise<Link[]> {
    const undos: Link[] = [];
    for (let next = undoIdOf(id); undos.length <= MAX_UNDO_DEPTH; next = undoIdOf(next)) {
      const files = await this.readWrites(next);
      if (files.size === 0) return undos;
      undos.push({ id: next, files });
    }
    throw new AfsError('too_large', `A change set can be undone and redone ${MAX_UNDO_DEPTH} times.`);
  }
}

function oncePerId<T>(read: (id: string) => Promise<T>): (id: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (id) => remember(known, id, () => read(id));
}
