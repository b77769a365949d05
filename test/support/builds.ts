import { existsSync, readFileSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type Metafile } from 'esbuild';
import { BUNDLE_OPTIONS, buildBundle, buildThread, copyEngineFiles } from '../../infra/bundle.js';
import { scratchFolder } from './backends.js';

const builds = new Map<string, Promise<string>>();

async function buildIfAbsent(name: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  const folder = join(process.env.AFS_TEST_SCRATCH ?? scratchFolder(), name);
  if (existsSync(folder)) return folder;
  const draft = scratchFolder();
  await fill(draft);
  // Another test file may have got there first.
  await rename(draft, folder).catch((error) => existsSync(folder) || Promise.reject(error));
  return folder;
}

/** A build that all test files of a run share. It lies outside the project, so it cannot lean on node_modules. */
function buildOnce(name: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  if (!builds.has(name)) builds.set(name, buildIfAbsent(name, fill));
  return builds.get(name) as Promise<string>;
}

const buildLambda = () =>
  buildOnce('lambda', async (folder) => {
    await writeFile(join(folder, 'metafile.json'), JSON.stringify(await buildBundle(join(folder, 'bundle'))));
  });

/** The folder of the Lambda bundle. */
export const bundleFolder = async (): Promise<string> => join(await buildLambda(), 'bundle');

/** What esbuild put into each file of the Lambda bundle. */
export const bundleMetafile = async (): Promise<Metafile> =>
  JSON.parse(readFileSync(join(await buildLambda(), 'metafile.json'), 'utf8'));

/** A program of the project as plain JavaScript, which starts several times sooner than its source does through tsx. */
export async function buildProgram(source: string): Promise<string> {
  const folder = await buildOnce(source.replaceAll('/', '-'), async (outdir) => {
    const options = { ...BUNDLE_OPTIONS, minify: false };
    await build({ ...options, entryPoints: { main: source }, outdir });
    await buildThread(options, outdir);
    await copyEngineFiles(outdir);
  });
  return join(folder, 'main.mjs');
}
