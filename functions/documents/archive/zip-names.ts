// Turns the names in a ZIP into text. Older programs write them in the code page of the machine, and do not say which.
import { isAscii, isUtf8 } from 'node:buffer';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { isLegacyEncoding, loadIconv } from '../../text/encoding.js';
import type { ZipEntry } from './zip-directory.js';

export interface NameEncodings {
  /** The caller knows how the names that are not marked as Unicode are written. */
  encoding?: string;
  /** The tenant's setting for text that is not Unicode. */
  fallbackEncoding?: string;
}

export interface ZipNames {
  /** One for each entry, with `/` for a separator. */
  names: string[];
  /** Is set if some names were read in a legacy encoding. */
  encoding?: string;
  /** Is set if that cannot be the right one. It shows one name in other encodings, for someone to choose from. */
  otherReadings?: string;
}

/** What the format prescribes for a name that is not marked. */
const DEFAULT_ENCODING = 'cp437';
/** Windows writes text in one code page, and the names in a ZIP in the one that DOS had for the same languages. */
const DOS_CODE_PAGES: Record<string, string> = {
  1250: 'cp852',
  1251: 'cp866',
  1252: 'cp850',
  1253: 'cp737',
  1254: 'cp857',
  1255: 'cp862',
  1256: 'cp720',
  1257: 'cp775',
  88591: 'cp850',
  latin1: 'cp850',
};
const COMMON_ENCODINGS = ['gbk', 'shift_jis', 'cp866', 'big5', 'cp949', 'cp850', 'cp852'];
/** A byte that the encoding lacks, or one of the characters with which DOS drew boxes. */
const MISREAD = /[\ufffd\u2500-\u259f]/;
/** Another script, read in a Western code page, gives symbols or a long run of accents. */
const NOT_WESTERN = /[^\p{ASCII}\p{Script=Latin}°§£µ´]|\P{ASCII}{4}/u;

export async function checkNameEncoding(encoding: string): Promise<void> {
  if (/^utf-?8$/i.test(encoding) || (await isLegacyEncoding(encoding))) return;
  const message = `${quote(encoding)} is not an encoding for names. Give one such as ${COMMON_ENCODINGS.join(', ')}.`;
  throw new AfsError('invalid_request', message);
}

function chooseEncoding(fallback: string | undefined, isFromUnix: boolean): string {
  if (fallback === undefined) return DEFAULT_ENCODING;
  const page = fallback.toLowerCase().replace(/^(windows|win|cp|iso)|[-_]/g, '');
  return isFromUnix ? fallback : (DOS_CODE_PAGES[page] ?? fallback);
}

/**
 * Unmarked names are UTF-8, as macOS and Linux write them, only if all of them can be. A short name in a legacy
 * encoding may be valid UTF-8 by chance.
 */
export async function decodeNames(entries: ZipEntry[], given: NameEncodings): Promise<ZipNames> {
  const isInDoubt = (name: string | Buffer): name is Buffer => typeof name !== 'string' && !isAscii(name);
  const unmarked = entries.map(({ name }) => name).filter(isInDoubt);
  // In Shift-JIS and GBK a character's second byte may be a backslash, so separators are looked for only in the text.
  const readAll = (decode: (name: Buffer) => string) =>
    entries.map(({ name }) => (isInDoubt(name) ? decode(name) : name.toString()).replaceAll('\\', '/'));
  if (unmarked.length === 0 || (!given.encoding && unmarked.every(isUtf8))) return { names: readAll(String) };

  const iconv = await loadIconv();
  const isFromUnix = entries.every(({ mode }) => mode !== undefined);
  const encoding = given.encoding ?? chooseEncoding(given.fallbackEncoding, isFromUnix);
  const decode = (name: Buffer) => iconv.decode(name, encoding);
  const flaw = given.encoding ? /\ufffd/ : ['cp437', 'cp850'].includes(encoding) ? NOT_WESTERN : MISREAD;
  const misread = unmarked.find((name) => flaw.test(decode(name)));
  const readings = [DEFAULT_ENCODING, ...COMMON_ENCODINGS]
    .map((other) => ({ other, text: misread ? iconv.decode(misread, other) : '' }))
    .filter(({ other, text }) => other === DEFAULT_ENCODING || !MISREAD.test(text))
    .map(({ other, text }) => `${quote(text, 80)} in ${other}`);
  return { names: readAll(decode), encoding, otherReadings: misread && readings.join(', ') };
}

const FILE_TYPE = 0o170000;
const DIRECTORY = 0o040000;
const LINK = 0o120000;

export const isDirectoryEntry = ({ size, mode = 0, hasDirectoryFlag }: ZipEntry, name: string): boolean =>
  size === 0 && (name.endsWith('/') || hasDirectoryFlag || (mode & FILE_TYPE) === DIRECTORY);

export const isLinkEntry = ({ mode = 0 }: ZipEntry): boolean => (mode & FILE_TYPE) === LINK;

/** What the Finder adds to a ZIP for its own use. */
export const isFinderData = (name: string): boolean => /(^|\/)(__MACOSX\/|(\.DS_Store|Icon\r)$)/.test(name);
