import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { ADMIN_KEY } from '../support/api.js';
import { type Corpus, expectedLines, tenCopiesOf } from './corpus.js';
import { timeRecall } from './recall/time-rows.js';
import { addInTurns, repeat } from './report.js';
import type { Service } from './rig.js';
import { agree, type Bench, timeSearch } from './search-rows.js';

const WARM_UP_ROUNDS = 5;
const WARM_ROUNDS = 15;
const MOST_TRIES = 10;

/** A service's folder with one tenant, whose files another program has put there. */
interface Folder {
  /** Where the tenant's files lie. */
  files: string;
  withService<T>(use: (service: Service) => Promise<T>): Promise<T>;
}

async function withFolder({ rig }: Bench, corpus: Corpus, use: (folder: Folder) => Promise<void>): Promise<void> {
  const storage = mkdtempSync(join(rig.folder, 'folder-'));
  const files = join(storage, 'files/bench');
  for (const [path, body] of corpus) {
    mkdirSync(dirname(join(files, path)), { recursive: true });
    writeFileSync(join(files, path), body);
  }
  const issueKey = async ({ api }: Service) => {
    await api.post('/v1/tenants', { id: 'bench' });
    return (await api.issue('bench')).key as string;
  };
  const key = await rig.withService(ADMIN_KEY, issueKey, { storage });
  await use({ files, withService: (task) => rig.withService(key, task, { storage }) });
  rmSync(storage, { recursive: true });
}

/** A new process of ripgrep, which skips no file and ignores case, as the service does. */
async function timeRipgrep({ rig, word }: Bench, { files }: Folder, expected: string[]) {
  const args = ['--no-config', '-uu', '--ignore-case', '--line-number', '--null', word, '.'];
  const run = () => promisify(execFile)('rg', args, { cwd: files, maxBuffer: 2 ** 28 });
  const { value, ...sample } = await rig.measure(run);
  const lines = [...value.stdout.matchAll(/^\.\/(.*?)\0(\d+):/gm)].map(([, path, line]) => `${path}:${line}`);
  agree('ripgrep', lines, expected);
  return sample;
}

/** Searches until the answer is whole, and adds a row for each try. */
async function addTries({ report }: Bench, name: string, search: (round: number) => ReturnType<typeof timeSearch>) {
  for (let round = 1; round <= MOST_TRIES; round++) {
    const sample = await search(round);
    report.add(`${name}, try ${round}`, [sample]);
    if (sample.stopped?.reason !== 'deadline') return;
  }
  throw new Error(`${name} did not finish in ${MOST_TRIES} tries.`);
}

/** The first searches, those of a new process with the cache stored, and warm ones in turns with ripgrep. */
async function addSearchRows(bench: Bench, corpus: Corpus, folder: Folder) {
  const { rig, report, word, rounds } = bench;
  const label = `folder of ${corpus.size} files`;
  const expected = expectedLines(corpus, new RegExp(word, 'i'));
  const grep = (service: Service) => timeSearch(rig, service, word, expected);
  await folder.withService(async (service) => {
    await addTries(bench, `${label}: first grep`, () => timeSearch(rig, service, word));
    await addTries(bench, `${label}: first recall`, (round) => timeRecall(bench, service, round, true));
  });
  await addInTurns(report, rounds, {
    [`${label}: grep, new process, cache stored`]: () => folder.withService(grep),
    [`${label}: recall, new process, cache stored`]: (round: number) =>
      folder.withService((service) => timeRecall(bench, service, round)),
  });
  const figures = await folder.withService(async (service) => {
    await repeat(WARM_UP_ROUNDS, (round) => grep(service).then(() => timeRecall(bench, service, round)));
    return addInTurns(report, WARM_ROUNDS, {
      [`${label}: ripgrep`]: () => timeRipgrep(bench, folder, expected),
      [`${label}: grep, warm`]: () => grep(service),
      [`${label}: recall, warm`]: (round: number) => timeRecall(bench, service, round),
    });
  });
  const [ripgrepMs, grepMs, recallMs] = Object.values(figures).map(({ ms }) => ms) as [number, number, number];
  report.hold(`${label}, warm grep: time over that of ripgrep`, grepMs / ripgrepMs, 'at most', 4);
  report.hold(`${label}, warm recall: time over that of ripgrep`, recallMs / ripgrepMs, 'at most', 5);
}

/** Each round, another program adds a matching line to ten files that lie evenly through the corpus. */
async function addChangedRows(bench: Bench, folder: Folder): Promise<void> {
  const { rig, report, corpus, word } = bench;
  const paths = [...corpus.keys()];
  const changed = new Map(corpus);
  const change = (round: number) => {
    for (let tenth = 0; tenth < 10; tenth++) {
      const path = paths[(Math.floor((tenth * paths.length) / 10) + round) % paths.length] as string;
      changed.set(path, Buffer.from(`// ${word}\n${readFileSync(join(folder.files, path))}`));
      writeFileSync(join(folder.files, path), changed.get(path) as Buffer);
    }
    return expectedLines(changed, new RegExp(word, 'i'));
  };
  await folder.withService(async (service) => {
    await timeSearch(rig, service, word);
    await timeRecall(bench, service, 0);
    await addInTurns(report, 5, {
      [`folder of ${corpus.size} files: grep, after 10 files changed`]: (round: number) =>
        timeSearch(rig, service, word, change(round)),
      [`folder of ${corpus.size} files: recall, after 10 files changed`]: (round: number) => {
        change(round);
        return timeRecall(bench, service, round);
      },
    });
  });
}

export const folderRows = (bench: Bench): Promise<void> =>
  withFolder(bench, bench.corpus, async (folder) => {
    await addSearchRows(bench, bench.corpus, folder);
    await addChangedRows(bench, folder);
  });

/** Ten copies of the corpus. */
export async function folderScaleRows(bench: Bench): Promise<void> {
  const { report } = bench;
  const large = tenCopiesOf(bench.corpus);
  const start = report.figures.length;
  await withFolder(bench, large, (folder) => addSearchRows(bench, large, folder));
  const peak = Math.max(...report.figures.slice(start).map((figure) => figure.peakMib ?? 0));
  report.hold(`folder of ${large.size} files: peak MiB`, peak, 'at most', 768);
}
