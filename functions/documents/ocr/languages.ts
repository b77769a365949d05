// The languages that OCR reads, and where their data is. Nothing is ever downloaded.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';

export interface LanguageData {
  /** Tesseract's name for it, such as `deu` or `chi_sim`. */
  code: string;
  path: string;
}

export const DEFAULT_LANGUAGE = 'eng';
/** Each makes every page slower, and takes memory. */
const MOST_LANGUAGES = 4;
export const LANGUAGES_FORM = `up to ${MOST_LANGUAGES} of Tesseract's codes, such as "eng,deu", or "none"`;
/** Lambda unpacks a layer here. The construct makes one of the languages that the bundle lacks. */
const LAYER_FOLDER = '/opt';

/** The Lambda bundle's build defines this. It has no `node_modules/` to look in. */
declare const AFS_BUNDLED: true | undefined;

export const getDataFileName = (code: string): string => `${code}.traineddata.gz`;

/** The codes in a setting such as `eng,deu` or `eng+deu`. `none` gives none, which switches OCR off. */
export function parseLanguages(setting: string | readonly string[] = DEFAULT_LANGUAGE): string[] {
  const given = [setting].flat().join().toLowerCase();
  const codes = [...new Set(given.split(/[\s,+]+/).filter(Boolean))];
  if (codes.join() === 'none') return [];
  if (codes.length > MOST_LANGUAGES || codes.some((code) => !/^[a-z]{3}(_[a-z]+)*$/.test(code))) {
    throw new AfsError('invalid_request', `The OCR languages ${quote(given)} are not valid. Give ${LANGUAGES_FORM}.`);
  }
  return codes;
}

/** A language's data in its npm package, which may be installed beside this code or in the working directory. */
export function findInstalledData(code: string): string {
  const name = `@tesseract.js-data/${code}`;
  for (const from of [import.meta.url, join(process.cwd(), 'package.json')]) {
    const folders = createRequire(from).resolve.paths(name) ?? [];
    const path = folders.map((it) => join(it, name, '4.0.0_best_int', getDataFileName(code))).find(existsSync);
    if (path) return path;
  }
  throw new AfsError('invalid_request', `The OCR language ${quote(code)} is not installed. Run: npm install ${name}`);
}

function findBundledData(code: string): string {
  const file = getDataFileName(code);
  const path = [fileURLToPath(new URL(file, import.meta.url)), join(LAYER_FOLDER, file)].find(existsSync);
  if (path) return path;
  throw new AfsError('invalid_request', `The OCR language ${quote(code)} was not deployed. Add it to ocrLanguages.`);
}

/** It throws for a language whose data is missing. */
export const findLanguageData = (codes: string[]): LanguageData[] =>
  codes.map((code) => ({
    code,
    path: typeof AFS_BUNDLED === 'undefined' ? findInstalledData(code) : findBundledData(code),
  }));
