import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import type { CacheSection } from '../../storage/cache/section.js';
import { type Block, type FileText, inflateBlock, type PackEntry, toFileText } from '../corpus/blocks.js';
import type { Part } from '../corpus/parts.js';
import { getTextVersion, type PassageRow } from './segment.js';
import type { FileWords } from './word-index.js';

/** One tree of a search, with the cache of its words and vectors. */
export interface CachedPart extends Part {
  cache: CacheSection;
  /** True if the search's listing showed that there is no longer a file with this key. */
  isDeleted(key: string): boolean;
}

export interface Member extends FileWords {
  /** The tree that holds it. `entry` and `file` have its key within that tree. */
  part: Part;
  entry: PackEntry;
  /** The number of its first passage in the collection. */
  first: number;
  /** Absent if the search had no room to hold it. */
  text?: FileText;
}

/** A member's path, as the caller knows it. */
export const getMemberPath = ({ part, entry }: Member): string => part.prefix + entry.key;

/** The most text that a search holds until it knows its best passages. Packed text is mostly the cache's own copy. */
const HELD_BYTES = { packed: 192 * 1024 * 1024, fetched: 32 * 1024 * 1024 };

/** The files of one search, with their passages numbered from 0. Every total is counted over these alone. */
export class Collection {
  readonly members: Member[] = [];
  passageCount = 0;
  private readonly room = { ...HELD_BYTES };
  private readonly held = new Set<Block>();
  private lastInflated?: { block: Block; text: Promise<Uint8Array> };

  add(part: Part, text: FileText, { segment, file }: FileWords): void {
    const { block, entry } = text;
    const kind = block.filter ? 'packed' : 'fetched';
    if (!this.held.has(block) && block.data.length <= this.room[kind]) {
      this.room[kind] -= block.data.length;
      this.held.add(block);
    }
    this.members.push({
      part,
      segment,
      file,
      entry,
      first: this.passageCount,
      text: this.held.has(block) ? text : undefined,
    });
    this.passageCount += file.count;
  }

  /** A member's passages, in order. */
  listRows({ segment, file }: Member): PassageRow[] {
    return Array.from({ length: file.count }, (_, at) => segment.row(file.first + at));
  }

  /** A member's UTF-8 text. It is `undefined` if the file had to be read again, and has changed or cannot be read. */
  async readText(member: Member, options: CallOptions): Promise<Buffer | undefined> {
    const bytes = member.text ? await this.heldText(member.text) : await this.readAgain(member, options);
    return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  private async heldText({ block, start, entry }: FileText): Promise<Uint8Array> {
    if (!block.filter) return block.data.subarray(start, start + entry.length);
    if (this.lastInflated?.block !== block) {
      this.lastInflated = { block, text: inflateBlock(block) };
    }
    return (await this.lastInflated.text).subarray(start, start + entry.length);
  }

  private async readAgain(
    { part: { corpus }, file: { key, version } }: Member,
    options: CallOptions,
  ): Promise<Uint8Array | undefined> {
    const read = async () => {
      const head = await corpus.store.head(key, options);
      return head && corpus.read(head, options);
    };
    const file = await read().catch(ignoring());
    return file && getTextVersion(corpus, toFileText(key, file)) === version ? file.text : undefined;
  }
}
