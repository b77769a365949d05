// Converts a folder of documents beside MarkItDown and anydoc. Needs Python 3.10 or later, and PyPI.
import '../../support/offline.js';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, extname, join, resolve } from 'node:path';
import { kindByName } from '../../../common/file-kinds.js';
import { makePdf } from '../../documents/make-pdf.js';
import { makeXlsx } from '../../documents/make-xlsx.js';
import { coverageOf } from './coverage.js';
import { hold, print, printBars, sum } from './report.js';
import { readServed } from './served.js';
import { ANYDOC, convert, installTools, MARKITDOWN, OURS } from './sides.js';

const ROUNDS = 3;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder of documents: npm run bench:documents -- <folder>');
const root = resolve(process.env.INIT_CWD ?? '.', folder);
const paths = readdirSync(root)
  .filter((name) => /^(pdf|docx|xlsx|pptx)$/.test(kindByName(name) ?? ''))
  .map((name) => join(root, name));
if (paths.length === 0) throw new Error(`${root} holds no documents.`);

const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

await installTools();
const peer = await convert(MARKITDOWN, paths, ROUNDS);
const anydoc = await convert(ANYDOC, paths, ROUNDS);
const own = await convert(OURS, paths, ROUNDS);
const files = paths.map((path, index) => {
  const [ours, theirs] = [own.results[index], peer.results[index]];
  return {
    name: basename(path),
    ours,
    theirs,
    anydocs: anydoc.results[index],
    ...coverageOf(ours.text ?? '', theirs.text ?? ''),
  };
});

print(
  ['File', 'Our ms', "anydoc's ms", "MarkItDown's ms", 'Its words', 'Not our words', 'Nor spaced otherwise', 'Errors'],
  files.map(({ name, ours, theirs, anydocs, words, absent, missing }) => [
    name,
    ...[ours, anydocs, theirs].map(({ ms }) => median(ms).toFixed(0)),
    words,
    absent.length,
    missing.length,
    [ours.error, theirs.error && `MarkItDown: ${theirs.error}`, anydocs.error && `anydoc: ${anydocs.error}`]
      .filter(Boolean)
      .join(' '),
  ]),
);
for (const { name, absent, missing } of files.filter((it) => it.absent.length > 0)) {
  const respaced = absent.filter((word) => !missing.includes(word));
  console.log(`${name}\n  missing: ${missing.join(' ')}\n  spaced otherwise: ${respaced.join(' ')}\n`);
}

const formats = [...new Set(files.filter((it) => it.words > 0).map(({ name }) => extname(name).toLowerCase()))];
const shares = formats.map((format) => {
  const group = files.filter(({ name }) => name.toLowerCase().endsWith(format));
  const words = sum(group.map((it) => it.words));
  const share = (key: 'absent' | 'missing') => 100 - (100 * sum(group.map((it) => it[key].length))) / words;
  hold(`${format}: % of its words that ours has, however spaced`, share('missing'), 'at least', 97);
  return [format, words, share('absent').toFixed(1), share('missing').toFixed(1)];
});
print(['Format', 'Its words', '% that are words of ours', '% however spaced'], shares);

// A refusal is quick, so only the files that both sides read are timed.
const read = files.filter(({ ours, theirs }) => ours.text && theirs.text);
const timeRatio = (pick: (ms: number[]) => number) =>
  sum(read.map(({ ours }) => pick(ours.ms))) / sum(read.map(({ theirs }) => pick(theirs.ms)));
hold("Our time over MarkItDown's, medians", timeRatio(median), 'at most', 0.5);
hold(
  'The same in the first round, in which our converters load',
  timeRatio(([first]) => first),
  'at most',
  0.5,
);
const readByAnydoc = files.filter(({ ours, anydocs }) => ours.text && anydocs.text);
const sumMedians = (side: 'ours' | 'anydocs') => sum(readByAnydoc.map((file) => median(file[side].ms))).toFixed(0);
print(
  ['Files that anydoc reads too', 'Our ms', "anydoc's ms"],
  [[readByAnydoc.length, sumMedians('ours'), sumMedians('anydocs')]],
);

const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const sentence = (page: number, line: number) =>
  `Clause ${page}.${line}: the supplier shall deliver lot ${page * 50 + line} to the buyer's warehouse within thirty days.`;
const orderRow = (row: number) => [
  ...[`Order ${row}`, `Customer ${row % 5000}`, 'Shipped', row, row % 97, row % 13],
  { value: 45000 + (row % 900), format: 14 },
  { value: row * 1.25, format: '#,##0.00' },
  { value: (row % 100) / 100, format: 9 },
  `Note ${row * 7}`,
];
const SCALE = [
  {
    name: 'PDF, pages',
    file: 'a.pdf',
    size: 500,
    make: (pages: number) => makePdf(times(pages, (page) => times(50, (line) => sentence(page, line)))),
  },
  {
    name: 'Sheet, rows',
    file: 'a.xlsx',
    size: 100_000,
    make: (rows: number) => makeXlsx({ Orders: times(rows, orderRow) }),
  },
];

const scratch = mkdtempSync(join(tmpdir(), 'afs-documents-'));
const scaleRows: unknown[][] = [];
for (const { name, file, size, make } of SCALE) {
  const measure = async (count: number) => {
    writeFileSync(join(scratch, 'document'), make(count));
    const { results, peakMib } = await convert(OURS, [join(scratch, 'document')], ROUNDS);
    const [{ text = '', error, ms }] = results;
    if (text.split('\n').length < count) throw new Error(`${name}: the text is incomplete. ${error ?? ''}`);
    scaleRows.push([`${name}: ${count}`, median(ms).toFixed(0), peakMib.toFixed(0)]);
    return { ms: median(ms), peakMib };
  };
  const [tenth, whole] = [await measure(size / 10), await measure(size)];
  hold(`${name}: time of ${size} over that of a tenth`, whole.ms / tenth.ms, 'at most', 12);
  hold(`${name}: peak MiB at ${size}`, whole.peakMib, 'at most', 512);
  const served = await readServed({ [file]: make(size) });
  scaleRows.push([
    `${name}: ${size}, one read through the bundle`,
    served.firstMs.toFixed(0),
    served.peakMib.toFixed(0),
  ]);
  scaleRows.push([`${name}: ${size}, the next read`, served.secondMs.toFixed(0), '']);
  if (served.peakMib > 0) hold(`${name}: peak MiB at ${size}, through the bundle`, served.peakMib, 'at most', 512);
}
rmSync(scratch, { recursive: true });
print(['', 'Median ms', 'Peak MiB of the process'], scaleRows);
printBars();
