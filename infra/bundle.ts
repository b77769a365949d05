import { copyFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type BuildOptions, build, type Metafile } from 'esbuild';
import { DEFAULT_LANGUAGE, findInstalledData, getDataFileName } from '../functions/documents/ocr/languages.js';
import { installedWasm, WASM_FILES } from '../functions/documents/wasm.js';
import { BUNDLE_FOLDER } from './bundle-folder.js';
import { inlineConsole } from './console-plugin.js';

const PROJECT_ROOT = join(import.meta.dirname, '..');

/** Split, so that each `import()` is code that a cold start does not parse. Source maps would slow the start. */
export const BUNDLE_OPTIONS = {
  absWorkingDir: PROJECT_ROOT,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  minify: true,
  // The AWS SDK's ES modules shed the commands that we never send; its CommonJS build cannot.
  mainFields: ['module', 'main'],
  outExtension: { '.js': '.mjs' },
  banner: {
    js: "import{createRequire as __makeRequire}from'node:module';const require=__makeRequire(import.meta.url);",
  },
  // Tesseract's loader, which is CommonJS, names its own folder.
  define: { AFS_BUNDLED: 'true', __dirname: 'import.meta.dirname' },
  plugins: [inlineConsole],
  logLevel: 'warning',
} satisfies BuildOptions;

/** How the npm package is built. Its dependencies are installed beside it. */
export const PACKAGE_OPTIONS = {
  absWorkingDir: PROJECT_ROOT,
  bundle: true,
  // The entry points share chunks, so that there is one `AfsError` class. All lie directly in dist/, since the
  // construct looks for build/lambda from the parent of its own folder.
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  plugins: [inlineConsole],
  logLevel: 'warning',
} satisfies BuildOptions;

/**
 * Builds the worker threads' program as `thread.mjs`, which the pool looks for beside its own code. It is a build of its
 * own, so that code which it shares with the main thread does not split that into more files.
 */
export async function buildThread(options: BuildOptions, outdir: string): Promise<void> {
  const entryPoints = { thread: 'functions/thread.ts' };
  await build({ ...options, entryPoints, outdir, outExtension: { '.js': '.mjs' }, chunkNames: 'thread-[hash]' });
}

/** Puts the converters' WebAssembly files, and the data for OCR in English, where bundled code looks for them. */
export async function copyEngineFiles(folder: string): Promise<void> {
  for (const file of Object.values(WASM_FILES)) await copyFile(installedWasm(file), join(folder, basename(file)));
  await copyFile(findInstalledData(DEFAULT_LANGUAGE), join(folder, getDataFileName(DEFAULT_LANGUAGE)));
}

/** Replaces `folder` with the functions' code. The handlers are `lambda.handler` and `worker.handler`. */
export async function buildBundle(folder = BUNDLE_FOLDER): Promise<Metafile> {
  await rm(folder, { recursive: true, force: true });
  await buildThread(BUNDLE_OPTIONS, folder);
  await copyEngineFiles(folder);
  // Built together, the two would share chunks, and a cold start of the service would load more files.
  const worker = { entryPoints: { worker: 'functions/worker.ts' }, chunkNames: 'worker-[hash]' };
  await build({ ...BUNDLE_OPTIONS, ...worker, outdir: folder });
  const entryPoints = { lambda: 'functions/lambda.ts' };
  return (await build({ ...BUNDLE_OPTIONS, entryPoints, outdir: folder, metafile: true })).metafile;
}
