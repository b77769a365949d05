import { isUtf8 } from 'node:buffer';
import { AfsError, ignoring, isAfsError } from '../../../functions/core/errors.js';
import { isWithin } from '../../../functions/core/paths.js';
import { quote } from '../../../functions/core/quote.js';
import type { Client } from '../client.js';
import type { PutOptions } from '../files.js';
import { appendAtomically } from './append.js';
import { notTextError, refuseStoredDocument } from './keep-documents.js';
import { convertedText, fetchFile, isDocumentName, requireWhole } from './store-access.js';

const BOM = Buffer.from('\ufeff');

/** What was last read of a file. */
interface LastRead {
  etag: string;
  hasBom: boolean;
  /** False if text made from the file cannot stand for its bytes: a document, a binary file, or another encoding. */
  isPlainText: boolean;
}

const startsWithBom = (bytes: Uint8Array): boolean => BOM.equals(bytes.subarray(0, BOM.length));

/** A handler for `.catch` after a create that stood in for a write. */
const madeMeanwhile =
  (path: string) =>
  (error: unknown): never => {
    if (!isAfsError(error, 'already_exists')) throw error;
    const advice = 'has been made since it was found missing, so it was left alone. Read it again';
    throw new AfsError('precondition_failed', `The file ${quote(path)} ${advice}.`);
  };

/**
 * Files for a framework that edits by reading a file and writing all of it back. Once a file has been read, a write
 * goes through only if nobody else has changed it since, keeps its BOM, and never puts UTF-8 in the place of other bytes.
 * A read that finds no file counts too: the write that follows does not replace a file that somebody has made meanwhile.
 */
export class GuardedFiles {
  private readonly reads = new Map<string, LastRead>();
  /** The paths at which the last read found no file. */
  private readonly missing = new Set<string>();

  constructor(private readonly client: Client) {}

  async readBytes(path: string): Promise<Buffer> {
    const { bytes, etag } = await this.fetchForCaller(path);
    this.reads.set(path.normalize('NFC'), { etag, hasBom: startsWithBom(bytes), isPlainText: isUtf8(bytes) });
    return bytes;
  }

  /** A document gives its text. UTF-8 keeps its BOM. */
  async readText(path: string): Promise<string> {
    const { bytes, etag } = await this.fetchForCaller(path);
    const converted = await convertedText(this.client, path, bytes);
    const isPlainText = isUtf8(bytes) && (converted === undefined || converted === bytes.toString());
    this.reads.set(path.normalize('NFC'), { etag, hasBom: startsWithBom(bytes), isPlainText });
    return converted ?? bytes.toString();
  }

  /** Throws `precondition_failed` if the file has changed since it was read. */
  async write(
    path: string,
    content: Uint8Array,
    options: Pick<PutOptions, 'overwrite' | 'ifMatch'> = {},
  ): Promise<void> {
    const read = this.reads.get(path.normalize('NFC'));
    const isText = isUtf8(content);
    if (!read && options.overwrite !== false && this.missing.has(path.normalize('NFC'))) {
      const { etag } = await this.client.files.write(path, content, { overwrite: false }).catch(madeMeanwhile(path));
      return this.noteCreated(path, content, etag);
    }
    if (!read || options.overwrite === false) {
      // A search shows a document's text too, with no read.
      if (isText && options.overwrite !== false && isDocumentName(path)) await refuseStoredDocument(this.client, path);
      await this.client.files.write(path, content, options);
      if (read) this.forget(path);
      this.missing.delete(path.normalize('NFC'));
      return;
    }
    if (isText && !read.isPlainText) throw notTextError(path);
    const lacksBom = read.hasBom && isText && content.length > 0 && !startsWithBom(content);
    const body = lacksBom ? Buffer.concat([BOM, content]) : content;
    const { etag } = await this.client.files.write(path, body, { ifMatch: read.etag }).catch(async (error) => {
      throw isAfsError(error, 'precondition_failed') ? await this.staleError(path) : error;
    });
    // The answer has no ETag if the file was replaced at once, and then the next write must fail too.
    read.etag = etag ?? read.etag;
  }

  /** Atomic, and makes the file if there is none. Text takes the file's own encoding and line ends. */
  async append(path: string, content: Buffer): Promise<void> {
    const key = path.normalize('NFC');
    if (content.length === 0) {
      if (await this.client.files.stat(path)) return;
      const made = await this.client.files.write(path, content, { overwrite: false }).catch(ignoring('already_exists'));
      if (made && (this.reads.has(key) || this.missing.has(key))) this.noteCreated(path, content, made.etag);
      return;
    }
    const read = this.reads.get(key);
    const added = await appendAtomically(this.client, path, content);
    // The new ETag stands for what the caller has seen only if the append went onto that very state.
    if (read && added.etag && added.previousEtag === read.etag) read.etag = added.etag;
    if (added.created && this.missing.has(key)) this.noteCreated(path, content, added.etag);
  }

  /** Moves or copies a file or a directory. Over a file that was read, as in `sort a > b && mv b a`, it is a write. */
  async transfer(kind: 'move' | 'copy', from: string, to: string, overwrite: boolean): Promise<void> {
    const isWriteBack = overwrite && from !== to && this.reads.has(to.normalize('NFC'));
    const source = isWriteBack ? await fetchFile(this.client, from).catch(ignoring('not_found')) : undefined;
    if (source) {
      await this.write(to, source.bytes);
      if (kind === 'move') await this.client.files.delete(from, { ifMatch: source.etag });
    } else if (overwrite && this.missing.has(to.normalize('NFC')) && (await this.client.files.stat(from))) {
      await this.client.files[kind](from, to).catch(madeMeanwhile(to));
    } else requireWhole(await this.client.files[kind](from, to, { overwrite }));
    for (const path of this.missing) if (isWithin(path, to.normalize('NFC'))) this.missing.delete(path);
    if (kind === 'move') this.forget(from);
  }

  /** Call it when a file or a directory has been deleted. */
  forget(path: string): void {
    const gone = path.normalize('NFC');
    for (const known of [this.reads, this.missing])
      for (const key of known.keys()) if (gone === '' || isWithin(key, gone)) known.delete(key);
  }

  /** The caller knows all that its new file holds. With no ETag the file was replaced at once, and it still counts as missing. */
  private noteCreated(path: string, content: Uint8Array, etag: string | undefined): void {
    if (!etag) return;
    this.missing.delete(path.normalize('NFC'));
    this.reads.set(path.normalize('NFC'), { etag, hasBom: false, isPlainText: isUtf8(content) });
  }

  private noteMissing(path: string): void {
    this.reads.delete(path.normalize('NFC'));
    this.missing.add(path.normalize('NFC'));
  }

  /** A read whose outcome the caller sees, unlike those that an append or a move makes for itself. */
  private async fetchForCaller(path: string): Promise<{ bytes: Buffer; etag: string }> {
    try {
      const file = await fetchFile(this.client, path);
      this.missing.delete(path.normalize('NFC'));
      return file;
    } catch (error) {
      if (isAfsError(error, 'not_found')) this.noteMissing(path);
      throw error;
    }
  }

  /** A deleted file cannot be read again, so the caller is told once, and may then make it anew. */
  private async staleError(path: string): Promise<AfsError> {
    const isDeleted = !(await this.client.files.stat(path));
    if (isDeleted) this.noteMissing(path);
    const advice = isDeleted
      ? 'has been deleted since it was read, so nothing was written. To make it anew, write it again'
      : 'has changed since it was read, so it was left alone. Read it again';
    return new AfsError('precondition_failed', `The file ${quote(path)} ${advice}.`);
  }
}
