// Measures OCR through the Lambda bundle and the local server's worker. It needs Chromium. If the program `tesseract`
// is on PATH, it reads the same pages on one core, with its own defaults.
//   --seed N, --count N   Other pages, or more of each kind.
//   --folder DIR          Also scans the first page of each PDF there.
//   --pages N             The length of the long scan, which is compared with a tenth of it. 0 leaves both out.
//   --keep DIR            Keeps each page's image and text.
import '../../../support/offline.js';
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { makePdf } from '../../../documents/make-pdf.js';
import { encodeImage, shade, tilt, toScannedPage } from '../../../documents/make-scan.js';
import { scratchFolder } from '../../../support/backends.js';
import { spawnLambda } from '../../../support/lambda.js';
import { seededRandom } from '../../../support/random.js';
import { hold, print, printBars, sum } from '../report.js';
import { scoreText } from '../tables/score.js';
import { readLongScan } from './long-scan.js';
import { listWords, makePages, type Page } from './pages.js';

const { values: options } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '16' },
    pages: { type: 'string', default: '300' },
    folder: { type: 'string' },
    keep: { type: 'string' },
  },
});
const [seed, longPages] = [Number(options.seed), Number(options.pages)];
const fromCaller = (path?: string) => path && resolve(process.env.INIT_CWD ?? '.', path);
const scratch = scratchFolder();
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const kept = fromCaller(options.keep) ?? scratch;
mkdirSync(kept, { recursive: true });
const pages = await makePages(seed, seededRandom(seed), Number(options.count), scratch, fromCaller(options.folder));

interface Reading {
  page: Page;
  text: string;
  ms: number;
}

async function time(page: Page, read: () => Promise<string> | string): Promise<Reading> {
  const began = performance.now();
  return { page, text: await read(), ms: performance.now() - began };
}

/** The share of the true words that were read, and of the words read that are true. A word counts as often as it stands. */
function scoreWords(readings: Reading[]) {
  const counts = readings.map(({ page, text }) => {
    const [truth, read] = [listWords(page.truth), listWords(text)];
    const left = new Map<string, number>();
    for (const word of read) left.set(word, (left.get(word) ?? 0) + 1);
    const found = truth.filter((word) => left.set(word, (left.get(word) ?? 0) - 1).get(word) >= 0);
    return { found: found.length, truth: truth.length, read: read.length };
  });
  const total = (name: string) => sum(counts.map((it) => it[name]));
  return { recall: total('found') / total('truth'), precision: total('found') / total('read') };
}

const lambda = await spawnLambda({ AFS_STORAGE: join(scratch, 'store') });
const api = await lambda.admin.tenant('t');
await api.write('start', '');
function readServed(page: Page, quarterTurns = 0): Promise<Reading> {
  const name = `${page.name}-${quarterTurns}.pdf`;
  const image = quarterTurns ? tilt(page.image, 90 * quarterTurns) : page.image;
  writeFileSync(join(scratch, 'store/files/t', name), makePdf([toScannedPage(image)]));
  return time(page, async () => (await api.get(`/v1/text/${encodeURIComponent(name)}`)).text);
}

const hasPeer = !spawnSync('tesseract', ['--version']).error;
const [ours, turned, peer]: Reading[][] = [[], [], []];
for (const [at, page] of pages.entries()) {
  const path = join(kept, `${page.name}.png`);
  writeFileSync(path, encodeImage(page.image));
  ours.push(await readServed(page));
  writeFileSync(join(kept, `${page.name}.md`), ours[at].text);
  if (at % 2 === 0) turned.push(await readServed(page, 1 + (at % 3)));
  const env = { ...process.env, OMP_THREAD_LIMIT: '1' };
  if (hasPeer)
    peer.push(await time(page, () => spawnSync('tesseract', [path, '-', '--dpi', '200'], { env }).stdout.toString()));
}
await lambda.stop();

const ofKind = (readings: Reading[], kind: string) => readings.filter(({ page }) => page.kind === kind);
const totalMs = (readings: Reading[]) => sum(readings.map(({ ms }) => ms));
const groups = [...new Set(pages.map(({ kind }) => kind))].map((kind) => [
  kind,
  ofKind(ours, kind),
  ofKind(peer, kind),
]);
print(
  ['Pages', 'Count', 'Words found', 'Words right', 'Seconds a page', "Tesseract's words found", 'Its time over ours'],
  [...groups, ['all', ours, peer], ['turned', turned, []]].map(([name, mine, theirs]) => {
    const { recall, precision } = scoreWords(mine);
    const compared =
      theirs.length > 0
        ? [scoreWords(theirs).recall.toFixed(3), (totalMs(theirs) / totalMs(mine)).toFixed(2)]
        : ['', ''];
    return [
      name,
      mine.length,
      recall.toFixed(3),
      precision.toFixed(3),
      (totalMs(mine) / mine.length / 1000).toFixed(1),
      ...compared,
    ];
  }),
);
const verdicts = ours.flatMap(({ page, text }) => (page.tables ? scoreText(text, page.tables) : []));
const outcomes = [...new Set(verdicts.map(({ outcome }) => outcome))].sort();
const share = (outcome: string) =>
  (verdicts.filter((it) => it.outcome === outcome).length / verdicts.length).toFixed(3);
print(['Values of one-page tables', ...outcomes], [[verdicts.length, ...outcomes.map(share)]]);
hold('Words found', scoreWords(ours).recall, 'at least', 0.95, 3);
hold('Words found on turned pages', scoreWords(turned).recall, 'at least', 0.95, 3);

if (longPages > 0) {
  // In black and white, as an office scanner stores many pages.
  const some = pages.filter((_, at) => at % 3 === 0).slice(0, 10);
  const sheets = some.map(({ image }) => toScannedPage(shade(image, (it) => (it < 150 ? 0 : 255))));
  const runs = [];
  for (const length of [Math.ceil(longPages / 10), longPages])
    runs.push({ length, ...(await readLongScan(Array.from({ length }, (_, at) => sheets[at % sheets.length]))) });
  print(
    ['Pages', 'Seconds', 'Peak MiB', 'Median search, ms', 'Slowest search, ms', 'Pages read again'],
    runs.map(({ length, ms, peakMib, searchMs, pagesReadAgain }) =>
      [length, ms / 1000, peakMib, searchMs[searchMs.length >> 1], searchMs.at(-1), pagesReadAgain].map(Math.round),
    ),
  );
  hold('Time for ten times the pages', runs[1].ms / runs[0].ms, 'at most', 12);
  hold('Pages read again after a copy, a move and a root', sum(runs.map((it) => it.pagesReadAgain)), 'at most', 0, 0);
}
printBars();
