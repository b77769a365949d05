import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import {
  decodeLegacy,
  isLegacyEncoding,
  loadIconv,
  looksBinary,
  type TextFile,
  tryDecode,
  unreadableError,
} from './encoding.js';

/** What stands for bytes that are no text in the encoding. */
export const BAD_BYTE_MARK = '\ufffd';

/**
 * Reads bytes in the encoding that a caller names. A BOM, or valid UTF-8 beyond ASCII, wins over the name, so that a
 * wrong guess cannot mix two encodings in one file. Bad bytes and NULs are marked, and then the text cannot be saved.
 */
export async function decodeAs(path: string, bytes: Uint8Array, encoding: string): Promise<TextFile> {
  const iconv = await loadIconv();
  const isLegacy = await isLegacyEncoding(encoding);
  if (!isLegacy && !(/^utf.?(8|16|32)/i.test(encoding) && iconv.encodingExists(encoding))) {
    throw new AfsError(
      'invalid_request',
      `The encoding ${quote(encoding, 60)} is not known. Give one such as "utf-8", "windows-1252", "gb18030" or "utf-16le".`,
    );
  }
  const unicode = await tryDecode(bytes);
  if (typeof unicode !== 'string' && (!isLegacy || unicode.text.length < bytes.length)) return unicode;

  const buffer = Buffer.from(bytes);
  const decoded = iconv.decode(buffer, encoding, { stripBOM: false });
  if (looksBinary(Buffer.from(decoded.slice(0, 4096)))) {
    throw unreadableError(path, typeof unicode === 'string' ? unicode : 'binary');
  }
  const bom = decoded.startsWith('\ufeff') ? '\ufeff' : '';
  const text = decoded.slice(bom.length).replaceAll('\0', BAD_BYTE_MARK).toWellFormed();
  if (text.includes(BAD_BYTE_MARK) || !iconv.encode(decoded, encoding).equals(buffer)) {
    const encode = () => {
      throw new AfsError(
        'unsupported_encoding',
        `The file ${quote(path)} has bytes that would not survive an edit as ${encoding}, so it was left alone. ` +
          'Give another encoding, or write the text to a new file.',
      );
    };
    return { text, encode };
  }
  const legacy = isLegacy && (await decodeLegacy(buffer, encoding));
  return typeof legacy === 'object' ? legacy : { text, encode: (changed) => iconv.encode(bom + changed, encoding) };
}
