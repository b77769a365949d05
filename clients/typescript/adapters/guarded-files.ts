import { isUtf8 } from 'node:buffer';
import pMap from 'p-map';
import { AfsError, ignoring, isAfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import type { Client } from '../client.js';
import type { PutOptions } from '../file-writes.js';
import { appendAtomically } from './append.js';
import { notTextError, refuseStoredDocument } from './keep-documents.js';
import { BOM, hashOf, type LastRead, SeenFiles, startsWithBom } from './seen-files.js';
import { convertedText, fetchFile, isBinaryDocumentName, listEntries, requireWhole } from './store-access.js';

type TransferKind = 'move' | 'copy';

function madeMeanwhileError(path: string): AfsError {
  const advice = 'has been made since it was found missing, so it was left alone. Read it again';
  return new AfsError('precondition_failed', `The file ${quote(path)} ${advice}.`);
}

/** A handler for `.catch`, for a write that was sent as a create because the last read found no file. */
const madeMeanwhile =
  (path: string) =>
  (error: unknown): never => {
    throw isAfsError(error, 'already_exists') ? madeMeanwhileError(path) : error;
  };

/** Prepares text to replace a file that was read: it keeps the BOM, and refuses if the file was not plain UTF-8. */
function fitToFile(path: string, read: LastRead, content: Uint8Array): Uint8Array {
  if (!isUtf8(content)) return content;
  if (!read.isPlainText) throw notTextError(path);
  return read.hasBom && content.length > 0 && !startsWithBom(content) ? Buffer.concat([BOM, content]) : content;
}

/**
 * Files for a framework that edits by reading a file and writing all of it back. Once a file has been read, a write
 * goes through only if nobody else has changed it since, keeps its BOM, and never puts UTF-8 in the place of other bytes.
 * A read that finds no file counts too: the write that follows does not replace a file that somebody has made meanwhile.
 */
export class GuardedFiles {
  private readonly seen: SeenFiles;

  constructor(private readonly client: Client) {
    this.seen = new SeenFiles(client);
  }

  async readBytes(path: string): Promise<Buffer> {
    const { bytes, etag } = await this.fetchForCaller(path);
    this.seen.noteRead(path, bytes, { etag });
    return bytes;
  }

  /** A document gives its text. UTF-8 keeps its BOM. */
  async readText(path: string): Promise<string> {
    const { bytes, etag } = await this.fetchForCaller(path);
    const converted = await convertedText(this.client, path, bytes);
    const isPlainText = isUtf8(bytes) && (converted === undefined || converted === bytes.toString());
    this.seen.noteRead(path, bytes, { etag, isPlainText });
    return converted ?? bytes.toString();
  }

  /** Throws `precondition_failed` if the file has changed since it was read. */
  async write(
    path: string,
    content: Uint8Array,
    options: Pick<PutOptions, 'overwrite' | 'ifMatch'> = {},
  ): Promise<void> {
    const { files } = this.client;
    const read = this.seen.lastRead(path);
    const replaces = options.overwrite !== false;
    if (replaces && this.seen.isMissing(path)) {
      const { etag } = await files.write(path, content, { overwrite: false }).catch(madeMeanwhile(path));
      return this.noteCreated(path, content, etag);
    }
    if (!read || !replaces) {
      // A search shows a document's text too, with no read.
      if (replaces && isBinaryDocumentName(path) && isUtf8(content)) await refuseStoredDocument(this.client, path);
      await files.write(path, content, options);
      return this.seen.forgetFile(path);
    }
    const body = fitToFile(path, read, content);
    const { etag } = await this.replaceAsRead(path, read, (ifMatch) => files.write(path, body, { ifMatch }));
    // The answer has no ETag if the file was replaced at once, and then the next write must fail too.
    if (etag) Object.assign(read, { etag, hash: hashOf(body) });
  }

  /** Atomic, and makes the file if there is none. Text takes the file's own encoding and line ends. */
  async append(path: string, content: Buffer): Promise<void> {
    const { seen } = this;
    const read = seen.lastRead(path);
    if (content.length === 0) {
      if (await this.client.files.stat(path)) return;
      const made = await this.client.files.write(path, content, { overwrite: false }).catch(ignoring('already_exists'));
      if (made && (read || seen.isMissing(path))) this.noteCreated(path, content, made.etag);
      return;
    }
    const isKnown = read && (await seen.findEtag(path, read)) !== undefined;
    const { etag, previousEtag, created } = await appendAtomically(this.client, path, content);
    // The new ETag stands for what the caller has seen only if the append went onto that very state.
    if (isKnown && etag && previousEtag === read.etag) Object.assign(read, { etag, hash: undefined });
    if (created && seen.isMissing(path)) this.noteCreated(path, content, etag);
  }

  /** Moves or copies a file or a directory. Over a file that was read, as in `sort a > b && mv b a`, it counts as a write. */
  async transfer(kind: TransferKind, from: string, to: string, overwrite: boolean): Promise<void> {
    const { client, seen } = this;
    const read = overwrite && from.normalize('NFC') !== to.normalize('NFC') ? seen.lastRead(to) : undefined;
    const source = read && (await fetchFile(client, from).catch(ignoring('not_found')));
    if (source) return kind === 'copy' ? this.write(to, source.bytes) : this.moveOverRead(from, to, source, read);

    const run = async () => {
      if (overwrite && seen.isMissing(to) && (await client.files.stat(from))) {
        await client.files[kind](from, to).catch(madeMeanwhile(to));
        return seen.forgetFile(to);
      }
      const targets = await this.listSeenTargets(from, to);
      if (overwrite) await pMap(targets, (path) => this.requireAsSeen(path), { concurrency: 8 });
      requireWhole(await client.files[kind](from, to, { overwrite }));
      for (const path of [to, ...targets]) seen.forgetFile(path);
    };
    return kind === 'move' ? seen.followMove(from, to, run) : run();
  }

  /** Call it when a file or a directory has been deleted. */
  forget(path: string): void {
    this.seen.forgetTree(path);
  }

  /** The service makes the move, so that it takes turns with others' moves, and changes nothing if it is refused. */
  private async moveOverRead(from: string, to: string, source: { bytes: Buffer; etag: string }, read: LastRead) {
    const { client, seen } = this;
    const lacksBom = fitToFile(to, read, source.bytes) !== source.bytes;
    const ofSource = seen.lastRead(from);
    const isSourceStale = ofSource && (await seen.findEtag(from, ofSource)) !== source.etag;
    await this.replaceAsRead(to, read, (ifMatch) => client.files.move(from, to, { ifMatch }));
    seen.forgetFile(from);
    seen.noteRead(to, source.bytes, { hasBom: read.hasBom || startsWithBom(source.bytes) });
    if (lacksBom) await this.write(to, source.bytes).catch(ignoring('precondition_failed'));
    // The file has changes that the caller has not read, under its new name too.
    if (isSourceStale) seen.noteRead(to, source.bytes, { hash: undefined });
  }

  private async replaceAsRead<T>(path: string, read: LastRead, replace: (ifMatch: string) => Promise<T>): Promise<T> {
    const etag = await this.seen.findEtag(path, read);
    const answer = etag === undefined ? undefined : await replace(etag).catch(ignoring('precondition_failed'));
    if (answer === undefined) throw await this.seen.explainChange(path);
    return answer;
  }

  /** The paths that a directory's move or copy would write, as far as they were read or found missing. */
  private async listSeenTargets(from: string, to: string): Promise<string[]> {
    const seenInside = this.seen.listWithin(to).filter((path) => path !== to.normalize('NFC'));
    if (seenInside.length === 0) return [];
    const sources = (await listEntries(this.client, from, true)).filter(({ type }) => type === 'file');
    const targets = new Set(
      sources.map(({ path }) => (to + path.normalize('NFC').slice(from.normalize('NFC').length)).normalize('NFC')),
    );
    return seenInside.filter((path) => targets.has(path));
  }

  private async requireAsSeen(path: string): Promise<void> {
    const read = this.seen.lastRead(path);
    const file = await this.client.files.stat(path);
    if (!file) return;
    if (!read) throw madeMeanwhileError(path);
    if (file.etag !== (await this.seen.findEtag(path, read))) throw await this.seen.explainChange(path);
  }

  /** The caller knows all that its new file holds. With no ETag the file was replaced at once, and it still counts as missing. */
  private noteCreated(path: string, content: Uint8Array, etag: string | undefined): void {
    if (etag) this.seen.noteRead(path, content, { etag, hasBom: false });
  }

  /** A read whose outcome the caller sees, unlike those that an append or a move makes for itself. */
  private fetchForCaller(path: string): Promise<{ bytes: Buffer; etag: string }> {
    return fetchFile(this.client, path).catch((error) => {
      if (isAfsError(error, 'not_found')) this.seen.noteMissing(path);
      throw error;
    });
  }
}
