import '../support/offline.js';
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { Argument, InvalidArgumentError, Option, program } from 'commander';
import { baselineRows } from './baseline-rows.js';
import { chartOf } from './chart.js';
import { clientRows } from './client-rows.js';
import { COMMANDS, type CommandOptions, commandRows } from './command-rows.js';
import { bytesIn, corpusFrom, seededCorpus } from './corpus.js';
import { draftRows, draftScaleRows } from './drafts/rows.js';
import { coldStartRows, fileRows } from './file-rows.js';
import { folderRows, folderScaleRows } from './folder-rows.js';
import { hiddenRows } from './hidden-rows.js';
import { interfaceRows } from './interfaces/rows.js';
import { jobRows } from './job-rows.js';
import { limitRows } from './limit-rows.js';
import { pastRows } from './past-rows.js';
import { recallRows, recallScaleRows } from './recall/time-rows.js';
import { Report } from './report.js';
import { restoreRows, restoreScaleRows } from './restore-rows.js';
import { DELAY_MS, Rig } from './rig.js';
import { rootRows } from './root-rows.js';
import { patternRows, scaleRows, searchRows } from './search-rows.js';
import { tableRows } from './tables/rows.js';
import { toolTextRows } from './tool-text-rows.js';
import { workerRows } from './worker-rows.js';

const GROUPS = {
  search: searchRows,
  patterns: patternRows,
  files: fileRows,
  client: clientRows,
  'cold-start': coldStartRows,
  scale: scaleRows,
  'tool-text': toolTextRows,
  recall: recallRows,
  'recall-scale': recallScaleRows,
  folder: folderRows,
  'folder-scale': folderScaleRows,
  limits: limitRows,
  jobs: jobRows,
  commands: commandRows,
  restore: restoreRows,
  'restore-scale': restoreScaleRows,
  past: pastRows,
  drafts: draftRows,
  'drafts-scale': draftScaleRows,
  baseline: baselineRows,
  roots: rootRows,
  hidden: hiddenRows,
  worker: workerRows,
  tables: tableRows,
  interfaces: interfaceRows,
};

const matching = (regex: RegExp, expected: string) => (text: string) => {
  if (!regex.test(text)) throw new InvalidArgumentError(`Give ${expected}.`);
  return text;
};
const count = (text: string) => Number(matching(/^[1-9]\d*$/, 'a whole number above 0')(text));

const options = program
  .name('npm run bench --')
  .addArgument(new Argument('[groups...]', 'the rows to run (default: all)').choices(Object.keys(GROUPS)))
  .option('--corpus <folder>', 'take source files from a folder, and not the seeded ones')
  .option('--files <count>', 'how many files', count, 4000)
  .option('--word <word>', 'what to search for', matching(/^\w+$/, 'letters and digits'), 'deadlock')
  .option('--rounds <count>', 'runs of each search that takes seconds', count, 3)
  .option('--baseline <folder>', 'another checkout, with node_modules, to compare writes and moves with')
  .addOption(new Option('--commands <names...>', 'only these rows of the group "commands"').choices(COMMANDS))
  .option('--command-files <count>', 'how many files each command works on', count, 1000)
  .option(
    '--command-bytes <sizes...>',
    'their sizes, which they take in turns (default: 2000)',
    (text, sizes: number[] = []) => [...sizes, count(text)],
  )
  .option(
    '--only <pattern>',
    'the rows of interfaces or drafts to run, such as "folder: tool" or "merge"',
    (text) => new RegExp(text),
    /./,
  )
  .option('--other-files <count>', 'among how many files a draft begins and is merged', count, 100_000)
  .option('--python <program>', 'a Python with pandas and openpyxl, to time beside the group "tables"')
  .option('--chart <file>', 'draw the search rows as SVG')
  .parse()
  .opts<
    {
      corpus?: string;
      files: number;
      word: string;
      rounds: number;
      baseline?: string;
      chart?: string;
      python?: string;
      only: RegExp;
      otherFiles: number;
    } & CommandOptions
  >();

const corpus = options.corpus ? corpusFrom(options.corpus, options.files) : seededCorpus(options.files);
if (corpus.size === 0) program.error(`There are no source files in ${options.corpus}.`);
const size = `${corpus.size.toLocaleString('en')} files (${(bytesIn(corpus) / 1e6).toFixed(0)} MB)`;
const report = new Report();
const rig = new Rig();
try {
  await rig.start();
  for (const [name, run] of Object.entries(GROUPS)) {
    if (program.args.length > 0 && !program.args.includes(name)) continue;
    await run({ ...options, rig, report, corpus });
    if (name === 'search' && options.chart) {
      writeFileSync(options.chart, chartOf(`One search of ${size}, at ${DELAY_MS} ms a request`, report.figures, 3));
    }
  }
} finally {
  await rig.close();
}
console.log(
  `\n${size}, ${DELAY_MS} ms a request, ${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}\n\n${report}`,
);
process.exitCode = report.allMet ? 0 : 1;
