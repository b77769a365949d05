// An Office file is a ZIP of XML parts that refer to each other through relationships.
import { posix } from 'node:path';
import { unescape as unescapePercents } from 'node:querystring';
import { finished } from 'node:stream/promises';
import { crc32 } from 'node:zlib';
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';
import { formatBytes } from '../../../common/limits.js';
import { findZipEnd } from '../archive/zip-directory.js';
import { DOCUMENT_LIMITS } from '../limits.js';
import { passwordProtected, tooLarge } from '../refusals.js';
import { attribute, type Handlers, type XmlElement, xmlReader } from './xml.js';

interface Relationship {
  id: string;
  /** The last word of the type's URL, such as `worksheet`. */
  type: string;
  /** A part's path, or for an external relationship an address, which is only ever shown. */
  target: string;
  isExternal: boolean;
}

const CHUNK_BYTES = 64 * 1024;
const MOST_PARTS = 65_535;
const LARGE_PART_BYTES = 32 * 1024 * 1024;
/** The XML of a real document shrinks about tenfold. */
const MOST_COMPRESSION = 100;

const unpacksTooFar = () =>
  tooLarge(`unpacks to more than ${formatBytes(DOCUMENT_LIMITS.unpackedBytes)}, the limit for a document. Split it`);

/** Names of parts ignore case, and may have percent escapes on either side. */
const normalizePartName = (path: string): string => unescapePercents(path).toLowerCase();

export class Relationships {
  private readonly byId = new Map<string | undefined, Relationship>();

  add(relationship: Relationship): void {
    this.byId.set(relationship.id, relationship);
  }

  /** The path of the part with this id. */
  part(id: string | undefined): string | undefined {
    const found = this.byId.get(id);
    return found?.isExternal ? undefined : found?.target;
  }

  /** The address of the link with this id. */
  link(id: string | undefined): string | undefined {
    const found = this.byId.get(id);
    return found?.isExternal ? found.target : undefined;
  }

  /** The paths of the parts of these types. */
  parts(...types: string[]): string[] {
    return [...this.byId.values()].filter((it) => !it.isExternal && types.includes(it.type)).map((it) => it.target);
  }
}

export class OfficePackage {
  private bytesRead = 0;

  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: Map<string, Entry>,
  ) {}

  /** The sizes that the ZIP declares can be trusted, because yauzl ends a read as soon as a part outgrows its own. */
  static async open(bytes: Uint8Array): Promise<OfficePackage> {
    const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    // Web servers and mail programs add line ends or padding to a file. Office reads past them, but yauzl does not.
    const zip = await fromBufferPromise(whole.subarray(0, findZipEnd(whole)));
    if (zip.entryCount > MOST_PARTS) throw tooLarge(`has more than ${MOST_PARTS} parts, the limit for a document`);
    const entries = new Map<string, Entry>();
    let unpacked = 0;
    for await (const entry of zip.eachEntry()) {
      if (entry.isEncrypted()) throw passwordProtected();
      unpacked += entry.uncompressedSize;
      if (unpacked > DOCUMENT_LIMITS.unpackedBytes) throw unpacksTooFar();
      entries.set(normalizePartName(entry.fileName), entry);
    }
    return new OfficePackage(zip, entries);
  }

  has(path: string): boolean {
    return this.entries.has(normalizePartName(path));
  }

  /** Whether it holds pictures, sound or film. */
  hasMedia(): boolean {
    return [...this.entries.keys()].some((path) => /(^|\/)(media|pictures)\/./.test(path));
  }

  /** Streams a part through the handlers. `isMixed` is as for `xmlReader`. */
  async read(path: string, handlers: Handlers, isMixed = false): Promise<void> {
    const parser = xmlReader(handlers, isMixed);
    let isEmpty = true;
    for await (const text of this.streamText(path)) {
      parser.write(text);
      isEmpty = false;
    }
    if (!isEmpty) parser.close();
  }

  async *streamText(path: string): AsyncGenerator<string> {
    let decoder: TextDecoder | undefined;
    for await (const chunk of this.stream(path)) {
      decoder ??= new TextDecoder(detectEncoding(chunk), { fatal: true });
      yield decoder.decode(chunk, { stream: true });
    }
  }

  /** A part's bytes, as they are unpacked. A missing part is an error, since its text would be missing unnoticed. */
  async *stream(path: string): AsyncGenerator<Buffer> {
    const entry = this.entries.get(normalizePartName(path));
    if (!entry) throw new Error(`The part ${path} is missing.`);
    // A small file can refer to one large part many times.
    this.bytesRead += entry.uncompressedSize;
    if (this.bytesRead > DOCUMENT_LIMITS.unpackedBytes) throw unpacksTooFar();
    if (entry.uncompressedSize > LARGE_PART_BYTES) await this.checkLargePart(entry);
    let checksum = 0;
    for await (const chunk of await this.zip.openReadStreamPromise(entry)) {
      checksum = crc32(chunk, checksum);
      // A part that is not compressed comes in one chunk, however large it is.
      for (let at = 0; at < chunk.length; at += CHUNK_BYTES) yield chunk.subarray(at, at + CHUNK_BYTES);
    }
    if (checksum !== entry.crc32) throw new Error(`The part ${path} fails its checksum.`);
  }

  /** Unpacking is many times quicker than parsing, so a ZIP bomb is detected by unpacking it without parsing. */
  private async checkLargePart(entry: Entry): Promise<void> {
    if (entry.uncompressedSize > MOST_COMPRESSION * entry.compressedSize) {
      throw tooLarge(`has a part that unpacks to over ${MOST_COMPRESSION} times its size, as a zip bomb does`);
    }
    await finished((await this.zip.openReadStreamPromise(entry)).resume());
  }

  /** The elements of these names in these parts, whole. For parts that are small. */
  async elements(paths: string[], ...names: string[]): Promise<XmlElement[]> {
    const found: XmlElement[] = [];
    const handlers = Object.fromEntries(names.map((name) => [name, (element: XmlElement) => found.push(element)]));
    for (const path of paths) await this.read(path, handlers);
    return found;
  }

  /** The relationships of a part, or of the whole package if the path is empty. */
  async relationships(path: string): Promise<Relationships> {
    const folder = posix.dirname(path);
    const listing = posix.join(folder, '_rels', `${posix.basename(path)}.rels`);
    const relationships = new Relationships();
    for (const element of await this.elements(this.has(listing) ? [listing] : [], 'Relationship')) {
      const target = attribute(element, 'Target') ?? '';
      const isExternal = attribute(element, 'TargetMode') === 'External';
      relationships.add({
        id: attribute(element, 'Id') ?? '',
        type: posix.basename(attribute(element, 'Type') ?? ''),
        target: isExternal ? target : posix.resolve('/', folder, target.replaceAll('\\', '/')).slice(1),
        isExternal,
      });
    }
    return relationships;
  }
}

/** The standard allows UTF-8, and UTF-16 with a BOM. */
const detectEncoding = ([first]: Buffer): string =>
  first === 0xff ? 'utf-16le' : first === 0xfe ? 'utf-16be' : 'utf-8';
