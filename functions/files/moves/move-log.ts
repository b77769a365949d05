import type { CallOptions } from '../../../common/deadline.js';
import { prefixOf } from '../../../common/paths.js';
import { groupBy } from '../../core/group-by.js';
import { remember } from '../../core/remember.js';
import { NoteReader, type NoteTimes, toTenantPath } from '../path-notes.js';
import { isVisible, type Scope } from '../scope.js';
import { type End, MOVE_NOTES, type Move, type MoveNote } from './move-notes.js';

/** A move as a caller may know it. A name outside its root, or one that it may not read, is left out. */
export interface SeenMove extends Omit<Move, End>, Partial<Pick<Move, End>>, Omit<MoveNote, 'moves'> {}

/** Reads the moves that have left word, for one request. Each list is oldest first. */
export class MoveLog {
  private readonly readers: Record<End, NoteReader<MoveNote>>;
  private readonly indexes = {
    from: new WeakMap<MoveNote, Map<string, Move[]>>(),
    to: new WeakMap<MoveNote, Map<string, Move[]>>(),
  };

  private readonly lists = new Map<string, Promise<SeenMove[]>>();

  /** It may leave out the moves that were made outside `times`. */
  constructor(
    private readonly scope: Scope,
    options: CallOptions,
    times?: NoteTimes,
  ) {
    this.readers = {
      from: new NoteReader(scope, MOVE_NOTES.from, options, times),
      to: new NoteReader(scope, MOVE_NOTES.to, options, times),
    };
  }

  /** Makes `listLeaving` cheap for every key under a directory. */
  preloadLeaving(directory: string): Promise<void> {
    return this.readers.from.preload(directory);
  }

  listLeaving(key: string): Promise<SeenMove[]> {
    return this.listAt('from', key);
  }

  listArriving(key: string): Promise<SeenMove[]> {
    return this.listAt('to', key);
  }

  listLeavingUnder(directory: string): Promise<SeenMove[]> {
    return this.listUnder('from', directory);
  }

  listArrivingUnder(directory: string): Promise<SeenMove[]> {
    return this.listUnder('to', directory);
  }

  private async listUnder(end: End, directory: string): Promise<SeenMove[]> {
    const notes = await this.readers[end].readUnder(directory);
    const seen = notes.flatMap((note) => note.moves.map((move) => this.see(note, move)));
    return seen
      .filter((move) => move[end]?.normalize('NFC').startsWith(prefixOf(directory)))
      .sort((a, b) => a.at - b.at);
  }

  private listAt(end: End, key: string): Promise<SeenMove[]> {
    return remember(this.lists, `${end} ${key}`, () => this.readAt(end, key));
  }

  private async readAt(end: End, key: string): Promise<SeenMove[]> {
    const path = toTenantPath(this.scope, key);
    const find = (note: MoveNote): Move[] => {
      const index = this.indexes[end].get(note) ?? groupBy(note.moves, (move) => move[end]);
      this.indexes[end].set(note, index);
      return index.get(path) ?? [];
    };
    const notes = await this.readers[end].readAbout(key);
    return notes.flatMap((note) => find(note).map((move) => this.see(note, move))).sort((a, b) => a.at - b.at);
  }

  private see({ at, owner }: MoveNote, move: Move): SeenMove {
    const top = toTenantPath(this.scope, '');
    const show = (path: string) => {
      const key = path.slice(top.length);
      return path.startsWith(top) && isVisible(this.scope, key) ? key : undefined;
    };
    return { ...move, at, owner, from: show(move.from), to: show(move.to) };
  }
}
