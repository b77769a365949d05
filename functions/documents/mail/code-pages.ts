// Outlook and RTF name an encoding by the number that Windows has for it.
import iconv from 'iconv-lite';
import { asBuffer } from './message.js';

const NAMES: Record<number, string> = {
  1200: 'utf-16le',
  20127: 'cp1252',
  20866: 'koi8-r',
  21866: 'koi8-u',
  28591: 'cp1252',
  38598: 'iso-8859-8',
  51932: 'euc-jp',
  51949: 'euc-kr',
  54936: 'gb18030',
  65001: 'utf-8',
};
const ISO_2022_JP = [50220, 50221, 50222];

/** The code page of Windows' own that goes with a language, by the low bits of a locale's id, or with a page for mail. */
const WINDOWS_PAGES: [page: number, languages: number[], mailPages: number[]][] = [
  [874, [0x1e], []],
  [932, [0x11], [...ISO_2022_JP, 51932]],
  [936, [0x04], [52936, 54936]],
  [949, [0x12], [51949]],
  [950, [], []],
  [1250, [0x05, 0x0e, 0x15, 0x18, 0x1a, 0x1b, 0x1c, 0x24], [28592]],
  [1251, [0x02, 0x19, 0x22, 0x23, 0x2f, 0x3f], [20866, 21866, 28595]],
  [1253, [0x08], [28597]],
  [1254, [0x1f], [28599]],
  [1255, [0x0d], [28598, 38598]],
  [1256, [0x01, 0x20, 0x29], [28596]],
  [1257, [0x25, 0x26, 0x27], [28594, 28603]],
  [1258, [0x2a], []],
];
const TRADITIONAL_CHINESE = [0x404, 0xc04, 0x1404];

export function nameEncoding(page: number): string {
  const name = NAMES[page] ?? `cp${page}`;
  return iconv.encodingExists(name) ? name : 'cp1252';
}

export const decodeCodePage = (bytes: Uint8Array, page: number): string =>
  ISO_2022_JP.includes(page)
    ? new TextDecoder('iso-2022-jp').decode(bytes)
    : iconv.decode(asBuffer(bytes), nameEncoding(page));

/** The code page of a message that does not name its own, from the one that it was sent in, or else from its locale. */
export function inferCodePage(mailPage = 0, locale = 0): number {
  const byMail = WINDOWS_PAGES.find(([page, , mailPages]) => page === mailPage || mailPages.includes(mailPage));
  if (byMail) return byMail[0];
  if (TRADITIONAL_CHINESE.includes(locale)) return 950;
  return WINDOWS_PAGES.find(([, languages]) => languages.includes(locale & 0x3ff))?.[0] ?? 1252;
}

/** Some releases of Node decode windows-1252 as Latin-1, which makes control characters of € and of curly quotes. */
export const mendWindows1252 = (text: string): string =>
  text.replace(/[\x80-\x9f]+/g, (controls) => iconv.decode(Buffer.from(controls, 'latin1'), 'cp1252'));
