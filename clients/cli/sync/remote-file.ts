import type { FileEntry } from '../../../common/contract/files.js';
import { type Agreement, hashChunks } from './ledger.js';
import type { Pairing } from './plan.js';

/** A listed file, fetched once at most. Times are never trusted, and an ETag only as the ledger knows it. */
export class RemoteFile {
  private fetched?: Promise<Agreement>;

  constructor(
    private readonly pairing: Pairing,
    private readonly path: string,
    private readonly entry: FileEntry,
  ) {}

  /** Whether it holds the local bytes, which the ledger then notes. */
  async holdsSame(local: { size: number; sha256: string }): Promise<boolean> {
    if (this.entry.size !== local.size) return false;
    const content = await this.content();
    if (content.sha256 !== local.sha256) return false;
    this.pairing.ledger.files.set(this.path, content);
    return true;
  }

  /** Whether it holds other bytes than when the two sides last agreed. */
  async differsFrom(agreed: Agreement): Promise<boolean> {
    return (await this.content()).sha256 !== agreed.sha256;
  }

  private async content(): Promise<Agreement> {
    const { client, ledger } = this.pairing;
    const known = ledger.files.get(this.path);
    if (known && known.etag === this.entry.etag) return known;
    this.fetched ??= client.files
      .open(this.entry.path)
      .then(async ({ etag, stream }) => ({ etag, sha256: await hashChunks(stream) }));
    return this.fetched;
  }
}
