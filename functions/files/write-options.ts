import type { Approval } from '../../common/contract/chat.js';
import type { CallOptions } from '../../common/deadline.js';
import type { Progress } from '../../common/errors.js';
import type { Operation } from '../storage/compare-and-swap.js';

/** A change that is about to be made. */
export interface PlannedChange {
  kind: Approval['changes'][number]['kind'];
  path: string;
  /** Where a move takes the file. The write there is a planned change of its own, which comes first. */
  to?: string;
  /**
   * The ETag of the file that is changed, or `null` if there is none. For a copy it also names the source's, and for a
   * directory it is a hash of all those. The change is made only from this very state.
   */
  etag: string | null;
  /** Is set for a directory: how many files the change takes. */
  files?: number;
  /** Is set for a directory whose change an earlier call began. */
  progress?: Progress;
  /** A unified diff, or a sentence in its place if the file is not text or the caller may not read it. */
  diff(): Promise<string>;
}

export interface ChangeSetRef {
  id: string;
  /** The chat session whose turn this is. */
  sessionId?: string;
  /** The change set that this one undoes. */
  undoes?: string;
}

export interface WriteOptions extends CallOptions {
  /** Makes a repeat of this call, on any instance, change nothing more. */
  operation?: Operation;
  /** The change set that the write joins. */
  changeSet?: ChangeSetRef;
  /** Sees each change just before it is tried, again after each conflict. Throwing stops the write. */
  inspect?(change: PlannedChange): void | Promise<void>;
  /** Is told the ETag of the file that a write replaces, or `null` for none, again after each conflict. */
  onBase?(etag: string | null): void;
  /** Takes work that the answer need not wait for, and that may be lost. Without it, that work is waited for. */
  afterAnswer?(work: Promise<unknown>): void;
  /** Makes every check, and calls `inspect`, but writes nothing. */
  dryRun?: boolean;
  /** Makes work on many files stop after the batch in hand, as `signal` does, but never cuts a single write short. */
  stop?: AbortSignal;
}

/** HTTP's conditions. Each is a list of ETags without quotes, or `*` for any. */
export interface Conditions {
  ifMatch?: string[];
  ifNoneMatch?: string[];
}

/** An ETag that a request's body gives, with or without its quotes. */
export const parseEtag = (given: string): string => given.replace(/^"(.*)"$/, '$1');
