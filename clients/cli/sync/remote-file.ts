import type { FileEntry } from '../../../common/contract/files.js';
import { type Batch, isLarge } from './batch.js';
import type { Agreement } from './ledger.js';
import { hashBytes, hashChunks } from './local-file.js';
import type { Pairing } from './plan.js';

export interface RemoteContent {
  etag: string;
  executable?: boolean;
  body: Uint8Array | ReadableStream<Uint8Array>;
}

/** What a read has shown. */
type Seen = Pick<Agreement, 'etag' | 'sha256'> & { executable: boolean };

/** A listed file, fetched once at most to be compared. An ETag is trusted only as the ledger knows it. */
export class RemoteFile {
  private readonly agreed?: Agreement;
  private small?: Promise<RemoteContent>;
  private seen?: Promise<Seen>;

  constructor(
    private readonly pairing: Pairing,
    private readonly batch: Batch,
    path: string,
    private readonly entry: FileEntry,
  ) {
    const agreed = pairing.ledger.files.get(path);
    if (agreed?.etag === entry.etag) this.agreed = agreed;
  }

  /** The listed time, if any later write will have another. S3 gives whole seconds, so that second must be over. */
  get settledTime(): string | undefined {
    const time = Date.parse(this.entry.modifiedAt ?? '');
    return time % 1000 === 0 && time > Date.now() - 2000 ? undefined : this.entry.modifiedAt;
  }

  async open(): Promise<RemoteContent> {
    if (isLarge(this.entry)) {
      const { etag, executable, stream } = await this.pairing.client.files.open(this.entry.path);
      return { etag, executable, body: stream };
    }
    this.small ??= this.batch.read(this.entry.path).then(({ bytes, ...file }) => ({ ...file, body: bytes }));
    return this.small;
  }

  /** Its ETag, with the hash of the bytes that this stands for. */
  async identify(): Promise<Pick<Agreement, 'etag' | 'sha256'>> {
    const { etag, sha256 } = this.agreed ?? (await this.read());
    return { etag, sha256 };
  }

  async holds(local: { size: number; sha256: string }): Promise<boolean> {
    return this.entry.size === local.size && (await this.identify()).sha256 === local.sha256;
  }

  /** A listing does not show the bit, and S3's ETag does not change with it. The file's time does. */
  async isExecutable(): Promise<boolean> {
    const { agreed, entry } = this;
    if (agreed?.modifiedAt && agreed.modifiedAt === entry.modifiedAt) return agreed.executableThere ?? false;
    if (this.seen || !isLarge(entry)) return (await this.read()).executable;
    const file = await this.pairing.client.files.stat(entry.path);
    // A file that has just been deleted is taken to be as it was.
    return (file ? file.executable : agreed?.executableThere) ?? false;
  }

  read(): Promise<Seen> {
    this.seen ??= this.open().then(async ({ etag, executable = false, body }) => ({
      etag,
      executable,
      sha256: body instanceof Uint8Array ? hashBytes(body) : await hashChunks(body),
    }));
    return this.seen;
  }
}
