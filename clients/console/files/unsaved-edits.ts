import { Observable } from '../ui/observable.js';
import type { TextFile } from './text-file.js';

/** An unsaved edit, with the state of the file that it began from. */
export interface UnsavedEdit {
  text: string;
  base: TextFile;
  etag: string;
  /** The texts of saves that got no answer. The file may hold one of them. */
  unanswered?: string[];
}

/** Whether the file holds nobody else's work: only what the edit began from, or what its author has sent. */
export const isOwnText = ({ text, base, unanswered = [] }: UnsavedEdit, stored: string): boolean =>
  [text, base.text, ...unanswered].includes(stored);

/** Unsaved edits, by path. They outlive the editor, so that looking at something else loses nothing. */
export class UnsavedEdits {
  /** Notifies its observers of every change. */
  readonly changes = new Observable({});
  private readonly open = new Map<string, UnsavedEdit>();
  /** Each is kept until its file is edited again. */
  private readonly discarded = new Map<string, UnsavedEdit>();

  get paths(): string[] {
    return [...this.open.keys()];
  }

  get(path: string): UnsavedEdit | undefined {
    return this.open.get(path);
  }

  has(path: string): boolean {
    return this.open.has(path);
  }

  /** A text that is the same as the file's is no edit. */
  keep(path: string, edit: UnsavedEdit): void {
    this.discarded.delete(path);
    if (edit.text === edit.base.text) this.open.delete(path);
    else this.open.set(path, edit);
    this.changes.set({});
  }

  discard(path: string): void {
    const edit = this.open.get(path);
    if (edit) this.discarded.set(path, edit);
    this.open.delete(path);
    this.changes.set({});
  }

  lastDiscarded(path: string): UnsavedEdit | undefined {
    return this.discarded.get(path);
  }

  /** False if there is no edit, or if the new path has one of its own. Both then stay where they are. */
  move(from: string, to: string): boolean {
    const edit = this.open.get(from);
    if (!edit || this.open.has(to)) return false;
    this.open.delete(from);
    this.keep(to, edit);
    return true;
  }

  takeOver(other: UnsavedEdits): void {
    for (const [path, edit] of other.open) this.keep(path, edit);
  }
}
