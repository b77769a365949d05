import pLimit from 'p-limit';
import type { CallOptions } from '../../common/deadline.js';
import { ignoring, isAfsError } from '../../common/errors.js';
import { isDocumentName } from '../../common/file-kinds.js';
import { type Scope, showPath } from '../files/scope.js';
import { goneError } from '../files/versioning.js';
import { describeChange, getCompareLimit, TOO_LARGE_TO_COMPARE } from '../files/views/compare.js';
import { SMALL_BYTES, type Version } from '../jobs/version-reader.js';
import { readVersion } from './versions.js';

/** The most that the diffs of one answer may read, hold and take. Past any of these, a sentence stands for a diff. */
const BUDGET = { versions: 500, bytes: 64 * 1024 * 1024, characters: 2_000_000, ms: 10_000 };

/** How many diffs a caller should ask for at a time. Those of large files and documents wait their turn. */
export const DIFFS_AT_ONCE = 16;

/** A sentence that stands for a diff has no line end, and the next diff must not go on in its line. */
export const joinDiffs = (diffs: string[]): string =>
  diffs.reduce((text, diff) => (text === '' || text.endsWith('\n') ? text + diff : `${text}\n${diff}`), '');

export interface VersionDiffOptions extends CallOptions {
  /** How the caller can get the diffs that the budget had no room for. */
  advice?: string;
  /** How many versions may be read, in place of the usual number. */
  versions?: number;
}

/** The diffs of one answer, which share one budget. It checks no rules: the caller must be allowed to read each key. */
export class VersionDiffs {
  readonly #left = { ...BUDGET };
  readonly #until = Date.now() + BUDGET.ms;
  /** Documents are large and are converted one at a time, so only one pair is held in memory. */
  readonly #documentQueue = pLimit(1);
  readonly #largeQueue = pLimit(2);

  constructor(
    private readonly scope: Scope,
    private readonly options: VersionDiffOptions,
  ) {
    this.#left.versions = options.versions ?? BUDGET.versions;
  }

  get isSpent(): boolean {
    const { versions, bytes, characters } = this.#left;
    return Math.min(versions, bytes, characters, this.#until - Date.now()) <= 0;
  }

  /** The sentence that stands for every diff once the budget is spent. */
  get noRoom(): string {
    return `No diff: the answer is full. ${this.options.advice ?? 'Ask for fewer files, with ?limit=.'}`;
  }

  /** A unified diff between two versions (`null` for no file), or a sentence that says why there is none. */
  async describe(before: Version | null, after: Version | null): Promise<string> {
    const hasDocument = [before, after].some((version) => version && isDocumentName(version.key));
    const compareWhole = () => this.#compare(before, after).catch(ignoring('too_large'));
    if (hasDocument) return (await this.#documentQueue(compareWhole)) ?? TOO_LARGE_TO_COMPARE;
    // A version's size is not known before it is asked for, so each is first taken for a small one.
    const ofSmall = await this.#compare(before, after, SMALL_BYTES).catch(ignoring('too_large'));
    return ofSmall ?? (await this.#largeQueue(compareWhole)) ?? TOO_LARGE_TO_COMPARE;
  }

  async #compare(before: Version | null, after: Version | null, maxBytes?: number): Promise<string> {
    const { signal } = this.options;
    if (this.isSpent) return this.noRoom;
    try {
      const [old, fresh] = await Promise.all([this.#read(before, maxBytes), this.#read(after, maxBytes)]);
      const diff = await describeChange(this.scope, old, fresh, { signal, convertMs: this.#until - Date.now() });
      // Diffs that began together with this one may have filled the answer.
      if (this.#left.characters <= 0) return this.noRoom;
      this.#left.characters -= diff.length;
      return diff;
    } catch (error) {
      if (isAfsError(error, 'not_found', 'invalid_request')) return `No diff. ${error.message}`;
      throw error;
    }
  }

  async #read(version: Version | null, maxBytes?: number) {
    if (!version) return null;
    const { key, versionId } = version;
    this.#left.versions--;
    const options = { maxBytes: maxBytes ?? getCompareLimit(key), signal: this.options.signal };
    const { body, etag } = await readVersion(this.scope, key, versionId, options).catch((error) => {
      throw isAfsError(error, 'not_found') ? goneError(showPath(this.scope, key)) : error;
    });
    this.#left.bytes -= body.length;
    return { key, body, etag };
  }
}
