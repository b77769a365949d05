// The text that LibreOffice gives for files, and the time that it takes.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { convertWithLibreOffice } from '../../../documents/formats/libreoffice.js';

/** By the OpenDocument format of the same kind. The options ask for UTF-8 and all sheets. Slides have no text filter. */
const FILTERS: Record<string, string> = {
  odt: 'txt:Text (encoded):UTF8',
  ods: 'csv:Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,true,false,false,-1',
  odp: 'pdf',
};

function time(work: () => void): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

const readOutput = (path: string): string =>
  path.endsWith('.pdf')
    ? execFileSync('pdftotext', [path, '-'], { encoding: 'utf8', maxBuffer: 2 ** 28 })
    : readFileSync(path, 'utf8');

/** `ms` is for all the files, in one start of LibreOffice. A file that it cannot read has no text. */
export function readReferences(paths: string[], kind: string, scratch: string): { texts: string[]; ms: number } {
  const [inputs, outputs] = [mkdtempSync(join(scratch, 'in-')), mkdtempSync(join(scratch, 'out-'))];
  // A sheet's file is named after its workbook, so the workbooks get names that tell them apart.
  const links = paths.map((path, at) => join(inputs, `${at}_${extname(path)}`));
  for (const [at, link] of links.entries()) symlinkSync(paths[at], link);
  const ms = time(() => convertWithLibreOffice(links, FILTERS[kind], outputs, scratch));
  const names = readdirSync(outputs);
  const readAll = (at: number) =>
    names.filter((name) => name.startsWith(`${at}_`)).map((name) => readOutput(join(outputs, name)));
  return { texts: paths.map((_, at) => readAll(at).join('\n')), ms };
}

/** What LibreOffice takes to start and to convert one word, once it has made its profile. */
export function timeStart(scratch: string): number {
  const path = join(scratch, 'word.txt');
  writeFileSync(path, 'word');
  return Math.min(...[1, 2, 3].map(() => readReferences([path], 'odt', scratch).ms));
}
