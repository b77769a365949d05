// Scores how PDF tables with known cells are read, beside pdfplumber, MarkItDown and anydoc. score.ts states the rule.
// Needs Chromium, Python 3.10 or later, PyPI and npm.
//   --seed N, --count N   Other tables, or more of them.
//   --keep DIR            Keeps the PDFs, the truth, each side's text and a list of our faults in each file.
//   --rescore DIR         Reads the PDFs that were kept there, and writes no new ones.
//   --only-ours           Leaves out the peers.
import '../../../support/offline.js';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { hold, print, printBars, sum } from '../report.js';
import { ANYDOC, convert, installTools, MARKITDOWN, OURS, PDFPLUMBER, PYTHON, run } from '../sides.js';
import { drawSamples, listKinds, type Sample } from './samples.js';
import { scoreText, type Verdict } from './score.js';
import { writeWithChromium } from './write-chromium.js';

const { values: options } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '120' },
    keep: { type: 'string' },
    rescore: { type: 'string' },
    'only-ours': { type: 'boolean' },
  },
});
const kept = options.rescore ?? options.keep;
const folder = kept ? resolve(process.env.INIT_CWD ?? '.', kept) : mkdtempSync(join(tmpdir(), 'afs-tables-'));
if (!kept) process.on('exit', () => rmSync(folder, { recursive: true }));

if (!options.rescore || !options['only-ours']) await installTools();
if (!options.rescore) {
  const drawn = drawSamples(Number(options.seed), Number(options.count));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'truth.json'), JSON.stringify(drawn));
  await writeWithChromium(
    drawn.filter(({ writer }) => writer === 'chromium'),
    folder,
  );
  await run([PYTHON, join(import.meta.dirname, 'write.py'), folder]);
}
const samples: Sample[] = JSON.parse(readFileSync(join(folder, 'truth.json'), 'utf8'));
const paths = samples.map(({ name }) => join(folder, `${name}.pdf`));

interface Scored {
  sample: Sample;
  text: string;
  ms: number;
  verdicts: Verdict[];
}

function measureShare(files: Scored[], ...outcomes: Verdict['outcome'][]): number {
  const verdicts = files.flatMap((file) => file.verdicts);
  return verdicts.filter(({ outcome }) => outcomes.includes(outcome)).length / verdicts.length;
}
const listFaults = ({ verdicts }: Scored) => verdicts.filter(({ outcome }) => outcome !== 'right');

/** A side with several settings gets the best of them for each file, as if its user had tried them all by eye. */
async function scoreSide(name: string, commands: (typeof OURS)[]): Promise<{ name: string; files: Scored[] }> {
  const files: Scored[] = [];
  for (const command of commands) {
    const { results } = await convert(command, paths, 1);
    for (const [index, sample] of samples.entries()) {
      const { text = '', ms = [] } = results[index] ?? {};
      const file = { sample, text, ms: sum(ms), verdicts: scoreText(text, sample.tables) };
      const best = files[index];
      if (!best || listFaults(file).length < listFaults(best).length) files[index] = file;
    }
  }
  for (const { sample, text } of files) writeFileSync(join(folder, `${sample.name}.${name}.md`), text);
  return { name, files };
}

const ours = await scoreSide('ours', [OURS]);
const peers = options['only-ours']
  ? []
  : [
      await scoreSide('pdfplumber', PDFPLUMBER),
      await scoreSide('MarkItDown', [MARKITDOWN]),
      await scoreSide('anydoc', [ANYDOC]),
    ];
const sides = [ours, ...peers];
const formatShares = (files: Scored[]) =>
  (['right', 'wrong heading', 'wrong row'] as const).map((outcome) => measureShare(files, outcome).toFixed(3));

for (const file of ours.files) {
  const lines = listFaults(file).map((it) => `${it.outcome}: row ${it.row}, ${it.heading}: ${it.value}\n`);
  writeFileSync(
    join(folder, `${file.sample.name}.faults.txt`),
    `${listKinds(file.sample).join('; ')}\n${lines.join('')}`,
  );
}
const worst = ours.files
  .filter((file) => listFaults(file).length > 0)
  .sort((a, b) => listFaults(b).length - listFaults(a).length);
print(
  [`Our worst files, of ${worst.length} with a fault`, 'Faults', 'Right', 'Wrong heading', 'Wrong row', 'Kinds'],
  worst
    .slice(0, 15)
    .map((file) => [
      file.sample.name,
      listFaults(file).length,
      ...formatShares([file]),
      listKinds(file.sample).slice(1).join('; '),
    ]),
);
print(
  ['Right / wrong heading / wrong row', 'Files', ...sides.map(({ name }) => name)],
  [...new Set(samples.flatMap(listKinds))].sort().map((kind) => {
    const select = (files: Scored[]) => files.filter(({ sample }) => listKinds(sample).includes(kind));
    return [kind, select(ours.files).length, ...sides.map(({ files }) => formatShares(select(files)).join(' / '))];
  }),
);
// A long table has many values, so the share of whole files shows how the short ones fare.
const valueCount = sum(ours.files.map(({ verdicts }) => verdicts.length));
print(
  [`${valueCount} values in ${samples.length} files`, 'Right', 'Wrong heading', 'Wrong row', 'Files all right', 'ms'],
  sides.map(({ name, files }) => [
    name,
    ...formatShares(files),
    files.filter((file) => listFaults(file).length === 0).length,
    sum(files.map(({ ms }) => ms)).toFixed(0),
  ]),
);

const right = measureShare(ours.files, 'right');
hold('Share of values that are right', right, 'at least', 0.97, 4);
hold(
  'Share under a wrong heading or in a wrong row',
  measureShare(ours.files, 'wrong heading', 'wrong row'),
  'at most',
  0.005,
  4,
);
for (const { name, files } of peers)
  hold(`Share that is right, against ${name}`, right, 'above', measureShare(files, 'right'), 4);
printBars();
