import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { CallOptions } from '../../common/deadline.js';
import { isStoredAsText } from '../../common/file-kinds.js';
import { LIMITS } from '../../common/limits.js';
import { detectKind } from '../documents/kind.js';
import type { Scope } from '../files/scope.js';
import { goneError } from '../files/versioning.js';
import { isStreamed, type OpenObject, openObject, PIECE_BYTES, readAll } from '../storage/bodies.js';
import type { ObjectHead } from '../storage/object-store.js';
import { tryDecode } from '../text/encoding.js';
import { revertEdit } from '../text/merge.js';
import { alignLineEnds, encodeMerged } from '../text/merge-forms.js';
import type { MergedTexts } from '../text/repeated-lines.js';

export interface Version {
  key: string;
  versionId?: string;
}

/** What a set did to a file, or to a file that it moved. `null` stands for no file. */
interface VersionEdit {
  before: Version | null;
  after: Version;
}

/** Says how to make some content: take a stored version, and revert the edits in `takeOut`, in order. Job plans store it. */
export interface Recipe extends Version {
  takeOut?: VersionEdit[];
  /** Is set if the content is to have another executable bit than the stored version has. */
  executable?: boolean;
}

/** Content while an undo is planned. `merged` holds its bytes if edits have been reverted. */
export interface PlannedContent extends Recipe {
  head?: ObjectHead;
  merged?: Uint8Array;
}

/** How many edits are fetched ahead of the one that is being reverted, and the largest version that is held whole. */
export const READ_AHEAD = 8;
export const SMALL_BYTES = 512 * 1024;

/** Reads and compares the versions of a file, and merges them. It holds few at a time, and large ones not at all. */
export class VersionReader {
  private readonly opened = new LRUCache<string, Promise<OpenObject>>({ max: READ_AHEAD * 3 });

  constructor(
    private readonly scope: Scope,
    private readonly options: CallOptions,
  ) {}

  /** Throws `not_found` if the version is gone. */
  open({ key, versionId }: Version, wholeBytes = SMALL_BYTES): Promise<OpenObject> {
    const name = `${versionId} ${key}`;
    const opening =
      this.opened.get(name) ??
      openObject(this.scope.store, key, { versionId, wholeBytes, ...this.options }).then(
        (object) => object ?? Promise.reject(goneError(key)),
      );
    this.opened.set(name, opening);
    return opening;
  }

  /** The stored object that some content is, or was merged from. */
  async readHead(content: PlannedContent): Promise<ObjectHead> {
    return content.head ?? this.open(content);
  }

  /** What a file holds now. */
  async current(key: string): Promise<PlannedContent | null> {
    const head = await this.scope.store.head(key, this.options);
    return head && { key, versionId: head.versionId ?? 'null', head };
  }

  readAhead(versions: (Version | null)[]): void {
    for (const version of versions) if (version) this.open(version).catch(() => {});
  }

  async isSame(a: PlannedContent | null, b: PlannedContent | null): Promise<boolean> {
    if (!a || !b || isSameVersion(a, b)) return isSameVersion(a, b);
    const facts = async (it: PlannedContent) =>
      it.merged ? { size: it.merged.length, etag: undefined } : (it.head ?? this.open(it));
    const [first, second] = await Promise.all([facts(a), facts(b)]);
    if (first.size !== second.size) return false;
    if (first.etag !== undefined && first.etag === second.etag) return true;
    // Equal bytes may have different ETags, on disk and under KMS.
    return (await this.hashContent(a)) === (await this.hashContent(b));
  }

  /** Gives nothing if the edit cannot be reverted in the content, or if `isFlawed` refuses the result. */
  async revert(
    change: VersionEdit,
    content: PlannedContent,
    isFlawed?: (texts: MergedTexts) => Promise<boolean>,
  ): Promise<PlannedContent | undefined> {
    const readText = async (it: PlannedContent | null) => {
      const body = it ? (it.merged ?? (await this.open(it)).body) : new Uint8Array();
      if (body.length > LIMITS.textFileBytes) return 'binary';
      const bytes = await readAll(body);
      // A PDF's bytes may pass for text, but a merge of its lines would break it.
      const kind = detectKind(bytes, '');
      return kind && !isStoredAsText(kind) ? 'binary' : tryDecode(bytes, this.scope.fallbackEncoding);
    };
    const [old, ours, theirs] = await Promise.all([change.before, change.after, content].map(readText));
    if (typeof old !== 'object' || typeof ours !== 'object' || typeof theirs !== 'object') return undefined;
    const [before, after, current] = alignLineEnds(old.text, ours.text, theirs.text);
    const text = await revertEdit(before, after, current, this.options);
    if (text === undefined || (await isFlawed?.({ before, after, current, merged: text }))) return undefined;
    const merged = encodeMerged(text, change.before ? old : undefined, ours, theirs);
    const { key, versionId, takeOut = [] } = content;
    return merged && { key, versionId, takeOut: [...takeOut, change], merged };
  }

  /** Makes what a recipe says. It gives nothing if an edit can no longer be reverted. */
  async build({ key, versionId, takeOut = [] }: Recipe): Promise<OpenObject | undefined> {
    const stored = await this.open({ key, versionId }, PIECE_BYTES);
    let content: PlannedContent | undefined = { key, versionId };
    for (const [at, change] of takeOut.entries()) {
      this.readAhead(takeOut.slice(at, at + READ_AHEAD).flatMap(({ before, after }) => [before, after]));
      content = await this.revert(change, content);
      if (!content) return undefined;
    }
    return { ...stored, body: content.merged ?? stored.body };
  }

  private async hashContent(content: PlannedContent): Promise<string> {
    const body = content.merged ?? (await this.open(content)).body;
    const hash = createHash('sha256');
    for await (const chunk of isStreamed(body) ? body.chunks() : [body]) hash.update(chunk);
    return hash.digest('hex');
  }
}

export const isSameVersion = (a: Recipe | null, b: Recipe | null): boolean =>
  a === b || (a?.key === b?.key && a?.versionId === b?.versionId && !a?.takeOut && !b?.takeOut);
