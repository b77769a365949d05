import { execFileSync } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { buildBundle, buildThread, PACKAGE_OPTIONS } from './bundle.js';

const ROOT = join(import.meta.dirname, '..');
const DIST = join(ROOT, 'dist');
const TSC = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin', 'tsc');

/** Everything that package.json lists under `files`: the entry points, their types, and the function's code. */
async function buildPackage(): Promise<void> {
  await rm(DIST, { recursive: true, force: true });
  const entryPoints = {
    index: 'functions/index.ts',
    client: 'clients/typescript/index.ts',
    cdk: 'infra/index.ts',
    afs: 'clients/cli/main.ts',
    deepagents: 'clients/typescript/adapters/deepagents/index.ts',
    mastra: 'clients/typescript/adapters/mastra/index.ts',
    'just-bash': 'clients/typescript/adapters/just-bash/index.ts',
  };
  await build({ ...PACKAGE_OPTIONS, entryPoints, outdir: DIST });
  await buildThread(PACKAGE_OPTIONS, DIST);
  await buildBundle();
  // The frameworks are not installed here, so the adapters' types are written unchecked. `test:frameworks` checks them.
  for (const project of ['tsconfig.adapters.json', 'tsconfig.package.json'])
    execFileSync(process.execPath, [TSC, '-p', project], { cwd: ROOT, stdio: 'inherit' });
}

// npm runs `prepare` for a git install, which needs the build, and for `npm ci` in a clone, which runs the sources.
const isCloneSetup = process.env.npm_command === 'ci' && process.env.INIT_CWD === ROOT;
if (!isCloneSetup) await buildPackage();
