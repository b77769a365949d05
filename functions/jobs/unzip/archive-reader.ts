import { Readable } from 'node:stream';
import pMap from 'p-map';
import { type CallOptions, checkDeadline } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { isMailKind } from '../../../common/file-kinds.js';
import { createYielder } from '../../core/yielder.js';
import type { MailContents } from '../../documents/archive/attachments.js';
import type { Contents, PackedFile } from '../../documents/archive/contents.js';
import { readZipContents } from '../../documents/archive/zip-contents.js';
import { readZipFile } from '../../documents/archive/zip-data.js';
import type { ZipSource } from '../../documents/archive/zip-directory.js';
import type { NameEncodings } from '../../documents/archive/zip-names.js';
import { runStep } from '../../documents/converter.js';
import { detectKind, MAIL_HEAD_BYTES } from '../../documents/kind.js';
import { addFileName, checkFileSize, damaged, unreadable } from '../../documents/refusals.js';
import { PIECE_BYTES } from '../../storage/bodies.js';
import { type Body, type ObjectStore, SourceChangedError } from '../../storage/object-store.js';
import { openRanges, type PinnedObject } from '../../storage/range-reader.js';

const CHECKED_AT_ONCE = 8;

/** Reads one version of a stored ZIP or e-mail. It throws `SourceChangedError` if that version is gone. */
export class ArchiveReader {
  private readonly source: ZipSource;
  private readonly pause = createYielder();
  private attachments?: Promise<MailContents>;

  constructor(
    store: ObjectStore,
    readonly object: PinnedObject,
  ) {
    this.source = openRanges(store, object, {});
  }

  async list(encodings: NameEncodings, call: CallOptions): Promise<Contents> {
    const { key } = this.object;
    const kind = await this.detectKind();
    if (isMailKind(kind)) return this.readAttachments(call);
    const orRefuse = (contents?: Contents) => {
      if (contents) return contents;
      if (kind === 'zip') throw damaged('a ZIP');
      throw unreadable('is not a ZIP or an e-mail (.eml, .mbox, .msg). Other archives must be saved as ZIP first');
    };
    return readZipContents(this.source, encodings).then(orRefuse).catch(addFileName(key));
  }

  /** Unpacks the files and keeps nothing, to find any damage. An e-mail's were all read when they were listed. */
  async check(files: PackedFile[], { signal }: CallOptions): Promise<void> {
    const drain = async (file: PackedFile) => {
      for await (const _ of readZipFile(this.source, file)) {
        checkDeadline(signal);
        await this.pause();
      }
    };
    const zipped = files.filter(({ packed }) => typeof packed.place !== 'number');
    await pMap(zipped, drain, { concurrency: CHECKED_AT_ONCE }).catch(addFileName(this.object.key));
  }

  async open(file: PackedFile, call: CallOptions): Promise<Body> {
    const { size, packed } = file;
    if (typeof packed.place === 'number') {
      const attachment = (await this.readAttachments(call)).files[packed.place];
      if (attachment?.packed.crc !== packed.crc) throw new SourceChangedError(this.object.key);
      return attachment.bytes;
    }
    await this.pause();
    const readPieces = () => gatherPieces(readZipFile(this.source, file));
    // The stream inflates the next piece while one is being stored.
    if (size > PIECE_BYTES) return { length: size, chunks: () => Readable.from(readPieces(), { highWaterMark: 1 }) };
    return (await readPieces().next()).value;
  }

  private async detectKind() {
    const { key, size } = this.object;
    return detectKind(await this.source.read(0, Math.min(size, MAIL_HEAD_BYTES)), key);
  }

  private readAttachments(call: CallOptions): Promise<MailContents> {
    const { key, size } = this.object;
    const read = async () => {
      checkFileSize(size, key);
      const { result, refusal } = await runStep(
        'extractAttachments',
        { bytes: await this.source.read(0, size), name: key },
        call,
      );
      if (refusal) throw new AfsError(refusal.code, refusal.message);
      return result;
    };
    this.attachments ??= read();
    return this.attachments;
  }
}

/** Joins chunks into pieces that a store takes. The last comes only once the chunks have ended without an error. */
async function* gatherPieces(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    if (length >= PIECE_BYTES && chunk.length > 0) {
      yield Buffer.concat(held);
      [held, length] = [[], 0];
    }
    held.push(chunk);
    length += chunk.length;
  }
  yield Buffer.concat(held);
}
