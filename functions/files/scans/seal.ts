// A recognised page is encrypted with a key that comes from its file's bytes, and stored under a name that tells
// nothing of them. So it can be kept for good: once a file and its views are purged or have expired, no one can read it.
import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';

const CIPHER = 'aes-256-gcm';
const BYTES = { nonce: 12, tag: 16 };

const deriveKey = (fileDigest: string): Buffer => hash('sha256', `key ${fileDigest}`, 'buffer');

/** In base64: the nonce, the tag and the compressed text. */
export function sealText(text: string, fileDigest: string): string {
  const nonce = randomBytes(BYTES.nonce);
  const cipher = createCipheriv(CIPHER, deriveKey(fileDigest), nonce);
  const body = [cipher.update(deflateRawSync(text)), cipher.final()];
  return Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString('base64');
}

/** It gives nothing for what is damaged. */
export function unsealText(sealed: string, fileDigest: string): string | undefined {
  try {
    const bytes = Buffer.from(sealed, 'base64');
    const decipher = createDecipheriv(CIPHER, deriveKey(fileDigest), bytes.subarray(0, BYTES.nonce));
    decipher.setAuthTag(bytes.subarray(BYTES.nonce, BYTES.nonce + BYTES.tag));
    const body = decipher.update(bytes.subarray(BYTES.nonce + BYTES.tag));
    return inflateRawSync(Buffer.concat([body, decipher.final()])).toString();
  } catch {
    return undefined;
  }
}
