// S/MIME may wrap a message in its signature, as BER: values that each have a tag, a length and a content.

/** The object identifiers of signed data, and of the plain data within it. */
const SIGNED_DATA = Buffer.from('06092a864886f70d010702', 'hex');
const PLAIN_DATA = Buffer.from('06092a864886f70d010701', 'hex');
const OCTET_STRING = 0x04;
/** The tags that may stand around the content: an explicit `[0]`, and a string that comes in pieces. */
const WRAPPERS = [0xa0, 0x24];

/** The MIME entity that signed data holds, or nothing if the data is encrypted. The signature is not checked. */
export function readSignedContent(data: Buffer): Buffer | undefined {
  const label = data.indexOf(PLAIN_DATA);
  if (!data.subarray(0, 32).includes(SIGNED_DATA) || label < 0) return undefined;
  const pieces: Buffer[] = [];
  let at = label + PLAIN_DATA.length;
  while (at + 2 <= data.length) {
    const [tag, first] = [data.readUInt8(at), data.readUInt8(at + 1)];
    const lengthBytes = first < 0x80 ? 0 : first - 0x80;
    const start = at + 2 + lengthBytes;
    if (lengthBytes > 4 || start > data.length) break;
    if (tag === OCTET_STRING) {
      at = start + (lengthBytes > 0 ? data.readUIntBE(at + 2, lengthBytes) : first);
      pieces.push(data.subarray(start, at));
    } else if (pieces.length === 0 && WRAPPERS.includes(tag)) at = start;
    else break;
  }
  return pieces.length > 0 ? Buffer.concat(pieces) : undefined;
}
