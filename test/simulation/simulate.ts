import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { build } from 'esbuild';
import type { RoundReport } from './round.js';

/** Replaces some text in a source file as it is bundled. */
export type Patch = [file: string, text: string, replacement: string];

const ROOT = join(import.meta.dirname, '..', '..');

/** With small batches, a job of a few files stops and goes on as a large one does. */
const SMALL_BATCHES: Patch[] = [
  ['functions/jobs/pacing.ts', 'BATCH_FILES = 250', 'BATCH_FILES = 3'],
  ['functions/jobs/pacing.ts', 'LONG_BATCH = 4', 'LONG_BATCH = 1'],
  ['functions/storage/find-versions.ts', 'WORTH_A_PAGE = 12', 'WORTH_A_PAGE = 2'],
];

/** A worker thread takes real time, so a document is made in place. */
const NO_THREAD: Patch = [
  'functions/tools/documents/steps.ts',
  'await runStep(step, input, { signal }, WRITING_LIMITS)',
  "{ result: await (await import('../../documents/write/write-document.js'))[step](input) }",
];

export const ROUND_OPERATIONS = 100;

export const seedsFrom = (first: number, count: number): number[] =>
  Array.from({ length: count }, (_, at) => first + at);

/** Gives the patched text of each file, by its path. It throws if a patch no longer fits the source. */
export function checkPatches(patches: Patch[]): Map<string, string> {
  const sources = new Map<string, string>();
  for (const [file, text, replacement] of patches) {
    const path = join(ROOT, file);
    const source = sources.get(path) ?? readFileSync(path, 'utf8');
    if (source.split(text).length !== 2) throw new Error(`${file} must hold this text once: ${text}`);
    sources.set(
      path,
      source.replace(text, () => replacement),
    );
  }
  return sources;
}

/** In one bundle, a lazy import reads no file, so it cannot make two runs of a seed differ. */
async function bundle(outfile: string, patches: Patch[]): Promise<void> {
  const sources = checkPatches(patches);
  const load = ({ path }) => (sources.has(path) ? { contents: sources.get(path), loader: 'ts' } : undefined);
  await build({
    entryPoints: [join(import.meta.dirname, 'worker.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    logLevel: 'error',
    plugins: [{ name: 'patches', setup: (plugin) => plugin.onLoad({ filter: /\.ts$/ }, load) }],
  });
}

export interface Simulation {
  seeds: number[];
  threads?: number;
  patches?: Patch[];
  withEvents?: boolean;
  /** Is told of each round. It gives true to end the run. */
  onRound(report: RoundReport): boolean | undefined;
}

export async function simulate({ seeds, threads = 1, patches = [], withEvents, onRound }: Simulation): Promise<void> {
  mkdirSync(join(ROOT, 'build'), { recursive: true });
  const folder = mkdtempSync(join(ROOT, 'build', 'simulation-'));
  const workers: Worker[] = [];
  const stopAll = () => Promise.all(workers.map((worker) => worker.terminate()));
  try {
    const file = join(folder, 'worker.mjs');
    await bundle(file, [...SMALL_BATCHES, NO_THREAD, ...patches]);
    const run = (thread: number) =>
      new Promise((resolve, reject) => {
        const workerData = {
          seeds: seeds.filter((_, index) => index % threads === thread),
          withEvents,
          operations: ROUND_OPERATIONS,
        };
        const worker = new Worker(file, {
          workerData,
          execArgv: [],
          resourceLimits: { maxYoungGenerationSizeMb: 192 },
        });
        workers.push(worker);
        worker.on('message', (report) => onRound(report) && stopAll());
        worker.on('error', reject).on('exit', resolve);
      });
    await Promise.all(Array.from({ length: threads }, (_, thread) => run(thread)));
  } finally {
    await stopAll();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The first round with a violation, under these patches. */
export async function findViolation(patches: Patch[], seeds: number[], threads = 1): Promise<RoundReport | undefined> {
  let found: RoundReport | undefined;
  const onRound = (report: RoundReport) => {
    if (report.violation) found ??= report;
    return found !== undefined;
  };
  await simulate({ seeds, threads, patches, onRound });
  return found;
}
