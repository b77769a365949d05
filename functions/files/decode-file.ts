import { decodeAs } from '../text/decode-as.js';
import { decodeText } from '../text/encoding.js';
import { refuseDocument } from './views/guard.js';

export interface Decoding {
  /** The file's encoding, where the caller knows better than the tenant's fallback. */
  encoding?: string;
}

/** A file's own text. It refuses a document even if its bytes would pass for text, as a PDF's may. */
export async function decodeFile(path: string, bytes: Uint8Array, { encoding }: Decoding, fallbackEncoding?: string) {
  refuseDocument(path, bytes);
  return encoding ? decodeAs(path, bytes, encoding) : decodeText(path, bytes, fallbackEncoding);
}
