// Reads the older formats beside LibreOffice and anydoc's own Markdown: seeded documents, and those of a folder if one
// is named. Needs LibreOffice and poppler.
import '../../../support/offline.js';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { kindByName } from '../../../../common/file-kinds.js';
import { coverageOf } from '../coverage.js';
import { hold, print, printBars, sum } from '../report.js';
import { readServed } from '../served.js';
import { ANYDOC, convert, OURS } from '../sides.js';
import type { Conversion } from '../timing.js';
import { type Format, makeDocument, SOURCES } from './documents.js';
import { readReferences, timeStart } from './reference.js';

const ROUNDS = 5;
const FORMATS = Object.keys(SOURCES) as Format[];
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' }, 'folder-only': { type: 'boolean' } },
});
const scratch = mkdtempSync(join(tmpdir(), 'afs-formats-'));
const startMs = timeStart(scratch);

const findMedian = ({ ms }: Conversion) => ms.toSorted((a, b) => a - b)[ms.length >> 1];
/** The words of files from before 1997 are not counted. Those of any other file that we refuse are. */
const isOutOfScope = ({ error = '' }: Conversion) => error.includes('95 or older');
const HEAD = [
  'Format',
  'Files read',
  "LibreOffice's words",
  'Share that we give',
  "anydoc's share",
  'Our ms',
  "To LibreOffice's",
  "To anydoc's",
];

/** `references` are the files that LibreOffice is given. It cannot read EPUB, so a book's are its sources, if known. */
async function compare(label: string, format: Format, paths: string[], references = paths): Promise<unknown[]> {
  const theirs = readReferences(references, SOURCES[format], scratch);
  const [ours, anydocs] = [await convert(OURS, paths, ROUNDS), await convert(ANYDOC, paths, ROUNDS)];
  const cover = (results: Conversion[]) =>
    results.map(({ text = '' }, at) => coverageOf(text, isOutOfScope(ours.results[at]) ? '' : theirs.texts[at]));
  const coverage = cover(ours.results);
  const words = sum(coverage.map((it) => it.words));
  const findShare = (files: typeof coverage) => 1 - sum(files.map(({ absent }) => absent.length)) / words;
  for (const [at, { absent, words }] of coverage.entries()) {
    const cause = ours.results[at].error ?? `lacks ${absent.length} of ${words} words: ${absent.slice(0, 8).join(' ')}`;
    if (ours.results[at].error || absent.length > 0.03 * words) console.log(`${basename(paths[at])}: ${cause}`);
  }
  const [ms, anydocMs] = [ours, anydocs].map(({ results }) => sum(results.map(findMedian)));
  if (words > 0) hold(`${label} ${format}: share of LibreOffice's words`, findShare(coverage), 'at least', 0.97, 3);
  return [
    format,
    `${ours.results.filter(({ error }) => !error).length} of ${paths.length}`,
    words,
    ...[coverage, cover(anydocs.results)].map((it) => (words > 0 ? findShare(it).toFixed(3) : '')),
    ms.toFixed(0),
    format === 'epub' ? '' : (ms / theirs.ms).toFixed(3),
    (ms / anydocMs).toFixed(1),
  ];
}

/** The times are of the converter alone. The peak is that of the Lambda bundle's process, under the stated limits. */
async function grow(format: Format, paths: string[]): Promise<unknown[]> {
  const [usualMs, largeMs] = (await convert(OURS, paths, ROUNDS)).results.map(findMedian);
  const peaks = [];
  for (const path of paths) peaks.push((await readServed({ [basename(path)]: readFileSync(path) })).peakMib.toFixed(0));
  return [format, usualMs.toFixed(0), largeMs.toFixed(0), (largeMs / usualMs).toFixed(1), ...peaks];
}

try {
  console.log(`LibreOffice takes ${startMs.toFixed(0)} ms to start, which its time for each format includes once.\n`);
  if (!values['folder-only']) {
    const [compared, grown] = [[], []] as unknown[][][];
    for (const format of FORMATS) {
      const [usual, large] = [1, 10].map((size) => makeDocument(format, Number(values.seed), size, scratch));
      const references = format === 'epub' ? [usual.source, large.source] : undefined;
      compared.push(await compare('Seeded', format, [usual.path, large.path], references));
      grown.push(await grow(format, [usual.path, large.path]));
    }
    print(HEAD, compared);
    print(['Format', 'Usual ms', 'Ten times, ms', 'Ratio', 'Usual peak MiB', 'Ten times, peak MiB'], grown);
  }
  for (const folder of positionals.map((it) => resolve(process.env.INIT_CWD ?? '.', it))) {
    const rows = [];
    for (const format of FORMATS) {
      const paths = readdirSync(folder)
        .filter((name) => kindByName(name) === format)
        .map((name) => join(folder, name));
      if (paths.length > 0) rows.push(await compare(basename(folder), format, paths));
    }
    print(HEAD, rows);
  }
  printBars();
} finally {
  rmSync(scratch, { recursive: true });
}
