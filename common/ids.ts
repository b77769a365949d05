const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';

/** Lower-case letters and digits, five random bits each: safe in a URL, a key and a case-blind file system. */
export function randomId(length = 16): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(length)), (byte) => ALPHABET[byte % 32]).join('');
}

/** A fixed-width prefix that sorts later times first, because S3 lists in ascending order only. */
export function newestFirst(time: number): string {
  return (36 ** 9 - 1 - Math.floor(time)).toString(36).padStart(9, '0');
}
