import { isAscii, isUtf8 } from 'node:buffer';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';

export interface TextFile {
  /** Without the BOM, and with line ends as they are. */
  text: string;
  /** How its bytes were found to be written. Those of `ascii` are the same in `utf-8` and in `legacy`. */
  form?: 'ascii' | 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be' | 'legacy';
  /** Turns changed text back into bytes, in the file's encoding and with its BOM. Throws rather than garble. */
  encode(text: string): Uint8Array;
}

export type Unreadable = 'binary' | 'utf-32' | 'broken-utf-16' | 'bare-utf-16' | 'unknown-encoding';

const startsWith = (bytes: Uint8Array, ...prefix: number[]) => prefix.every((byte, index) => bytes[index] === byte);

const view = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Reads bytes as text, or says why they are not. */
export async function tryDecode(bytes: Uint8Array, fallbackEncoding?: string): Promise<TextFile | Unreadable> {
  const buffer = view(bytes);
  if (startsWith(bytes, 0xff, 0xfe, 0, 0) || startsWith(bytes, 0, 0, 0xfe, 0xff)) return 'utf-32';
  if (startsWith(bytes, 0xff, 0xfe) || startsWith(bytes, 0xfe, 0xff)) return decodeUtf16(buffer);
  if (buffer.includes(0)) return looksLikeUtf16(buffer) ? 'bare-utf-16' : 'binary';
  const hasBom = startsWith(bytes, 0xef, 0xbb, 0xbf);
  if (isUtf8(buffer)) {
    return {
      text: buffer.toString('utf8', hasBom ? 3 : 0),
      form: hasBom ? 'utf-8-bom' : isAscii(buffer) ? 'ascii' : 'utf-8',
      encode: (text) => Buffer.from(hasBom ? `\ufeff${text}` : text),
    };
  }
  if (looksBinary(buffer)) return 'binary';
  return fallbackEncoding && !hasBom ? decodeLegacy(buffer, fallbackEncoding) : 'unknown-encoding';
}

/** Completes the sentence "The file ...", with what a program or its user can do about it. */
export const explainUnreadable = (reason: Unreadable, fallbackEncoding?: string): string =>
  `${describeCause(reason, fallbackEncoding)}. ${REMEDIES[reason] ?? 'Save it as UTF-8'}`;

function describeCause(reason: Unreadable, fallbackEncoding?: string): string {
  switch (reason) {
    case 'binary':
      return 'is binary, not text';
    case 'utf-32':
      return 'is UTF-32, not UTF-8';
    case 'broken-utf-16':
      return 'starts with a UTF-16 BOM but is not valid UTF-16';
    case 'bare-utf-16':
      return 'looks like UTF-16 without a BOM';
    case 'unknown-encoding':
      return fallbackEncoding ? `is neither valid UTF-8 nor valid ${fallbackEncoding}` : 'is not valid UTF-8';
  }
}

/** The values of a tool's `encoding` that are worth a try. A binary file has none. */
const ENCODINGS_TO_TRY: Partial<Record<Unreadable, string>> = {
  'utf-32': '"utf-32"',
  'broken-utf-16': '"utf-16"',
  'bare-utf-16': '"utf-16le" or "utf-16be"',
  'unknown-encoding': '"windows-1252", "gb18030" or the like, or "utf-8" to have the bad bytes marked',
};

const REMEDIES: Partial<Record<Unreadable, string>> = {
  binary: 'Download it with GET /v1/files/{path}',
  'unknown-encoding': "Set the tenant's fallbackEncoding (gb18030 or windows-1252, say), or save it as UTF-8",
};

export function unreadableError(
  path: string,
  reason: Unreadable,
  { fallbackEncoding, toTry = ENCODINGS_TO_TRY[reason] }: { fallbackEncoding?: string; toTry?: string } = {},
): AfsError {
  const cause = `The file ${quote(path)} ${describeCause(reason, fallbackEncoding)}.`;
  const message = `The file ${quote(path)} ${explainUnreadable(reason, fallbackEncoding)}.`;
  return new AfsError('unsupported_encoding', message, {
    forModel: ({ name, takes }) => {
      if (!toTry) return `${cause} ${name} takes only text, so tell the user that you cannot open it.`;
      if (!takes('encoding')) return `${cause} ${name} cannot open it until the user saves it as UTF-8.`;
      return `${cause} Call ${name} again with encoding ${toTry}.`;
    },
  });
}

export async function decodeText(path: string, bytes: Uint8Array, fallbackEncoding?: string): Promise<TextFile> {
  const file = await tryDecode(bytes, fallbackEncoding);
  if (typeof file !== 'string') return file;
  const hasStrayNul = file === 'binary' && !looksBinary(view(bytes));
  const toTry = hasStrayNul ? '"utf-8", if it is text with a stray NUL' : undefined;
  throw unreadableError(path, file, { fallbackEncoding, toTry });
}

/** Whether a name is that of an encoding which can be a fallback: one that writes ASCII as ASCII. */
export async function isLegacyEncoding(name: string): Promise<boolean> {
  const iconv = await loadIconv();
  return (
    iconv.encodingExists(name) &&
    iconv.encode('a+\né', name).toString('latin1').startsWith('a+\n') &&
    !/utf/i.test(name)
  );
}

function decodeUtf16(buffer: Buffer): TextFile | Unreadable {
  if (buffer.length % 2 === 1) return 'broken-utf-16';
  const inOrder = (bytes: Buffer) => (buffer[0] === 0xfe ? bytes.swap16() : bytes);
  const text = inOrder(Buffer.from(buffer)).toString('utf16le', 2);
  if (!text.isWellFormed()) return 'broken-utf-16';
  const form = buffer[0] === 0xfe ? 'utf-16be' : 'utf-16le';
  return text.includes('\0')
    ? 'binary'
    : { text, form, encode: (changed) => inOrder(Buffer.from(`\ufeff${changed}`, 'utf16le')) };
}

/** Mostly ASCII characters, each beside a NUL. */
function looksLikeUtf16(buffer: Buffer): boolean {
  const pairs = buffer.toString('latin1', 0, 256).match(/../gs) ?? [];
  const mostly = (pair: RegExp) => pairs.filter((found) => pair.test(found)).length > pairs.length * 0.6;
  return pairs.length > 2 && (mostly(/[\t\n\r -~]\0/) || mostly(/\0[\t\n\r -~]/));
}

/** Text in a legacy encoding has next to no control bytes; compressed data has one in ten. */
export function looksBinary(buffer: Buffer): boolean {
  const head = buffer.subarray(0, 4096);
  return head.filter((byte) => byte < 7 || (byte > 13 && byte < 26)).length * 50 > head.length;
}

// Its tables are large, and most tenants never need them.
export const loadIconv = async () => (await import('iconv-lite')).default;

export async function decodeLegacy(buffer: Buffer, encoding: string): Promise<TextFile | Unreadable> {
  const iconv = await loadIconv();
  const decode = (bytes: Buffer) => iconv.decode(bytes, encoding, { stripBOM: false });
  const text = decode(buffer);
  if (text.includes('\ufffd') && !iconv.encode(text, encoding).equals(buffer)) return 'unknown-encoding';
  const refuse = (why: string) =>
    new AfsError('unsupported_encoding', `The file is ${encoding}, ${why}. Save it as UTF-8 first.`, {
      forModel: () =>
        `The file is ${encoding}, ${why}, so it was left alone. Change the new text, or write it all to a new file.`,
    });
  const encode = (changed: string): Uint8Array => {
    if (!iconv.encode(text, encoding).equals(buffer)) throw refuse('and has bytes that would not survive an edit');
    const bytes = iconv.encode(changed, encoding);
    if (decode(bytes) !== changed) {
      const lost = [...new Set(changed)].find((character) => decode(iconv.encode(character, encoding)) !== character);
      throw refuse(`which has no ${quote(lost ?? '')}`);
    }
    if (isUtf8(bytes) && bytes.toString() !== changed) throw refuse('and after this edit it would be misread as UTF-8');
    return bytes;
  };
  return { text, form: 'legacy', encode };
}
