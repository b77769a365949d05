import type { CallOptions } from '../../../common/deadline.js';
import { DOCUMENT_LIMITS } from '../../documents/limits.js';
import type { Source } from '../layer.js';

/** A file whose view has scans. Its bytes are fetched only if a page must be recognised. */
export interface ScannedFile {
  source: Source;
  key: string;
  readBytes(options: CallOptions): Promise<Uint8Array | undefined>;
}

export const toScannedFile = (source: Source, key: string, versionId?: string): ScannedFile => ({
  source,
  key,
  readBytes: async ({ signal }) =>
    (await source.store.get(key, { maxBytes: DOCUMENT_LIMITS.fileBytes, versionId, signal }))?.body,
});
