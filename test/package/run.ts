// Installs the package as a user would, from a git URL, and uses it. Needs the npm registry. For such an install npm
// builds and packs the same tarball as `npm pack` does, and test/frameworks/examples.test.ts installs that one.
import '../support/offline.js';
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PROJECT_ROOT } from '../support/programs.js';
import { startScriptedModel } from '../support/scripted-model.js';
import { checkCommand } from './installed-command.js';
import { checkLibrary } from './installed-library.js';
import { shell, step } from './shell.js';

const scratch = mkdtempSync(join(tmpdir(), 'afs-package-'));
const source = join(scratch, 'source');
const { devDependencies, exports } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8'));

/** A repository of the working tree as it stands, without what git ignores. */
async function copySource(): Promise<void> {
  const listed = await shell('git', ['ls-files', '-z', '-co', '--exclude-standard'], { cwd: PROJECT_ROOT });
  for (const path of listed.split('\0').filter((path) => path && existsSync(join(PROJECT_ROOT, path)))) {
    cpSync(join(PROJECT_ROOT, path), join(source, path));
  }
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Snapshot']]) {
    await shell('git', args, { cwd: source });
  }
}

const model = await startScriptedModel();
try {
  await copySource();
  const cwd = join(scratch, 'user');
  const install = (...specs: string[]) => shell('npm', ['install', '--prefer-offline', ...specs], { cwd });
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }\n');
  await step('installs from a git URL, without the CDK, frameworks or build tools', async () => {
    await install(`git+${pathToFileURL(source)}`);
    const unwanted = ['aws-cdk-lib', 'constructs', 'esbuild', 'tsx', 'deepagents', '@mastra/core', 'just-bash'];
    assert.deepEqual(
      unwanted.filter((name) => existsSync(join(cwd, 'node_modules', name))),
      [],
    );
  });
  await step('every entry point has its code and its types', async () => {
    const files = Object.values<string | object>(exports).flatMap((entry) =>
      typeof entry === 'string' ? [entry] : Object.values(entry),
    );
    for (const file of files) assert(existsSync(join(cwd, 'node_modules', 'agent-file-store', file)), file);
  });
  await checkCommand(cwd, model);
  await install(...['aws-cdk-lib', 'constructs', '@types/node'].map((name) => `${name}@${devDependencies[name]}`));
  await checkLibrary(cwd, model);
  model.verify();
} finally {
  await model.close();
  rmSync(scratch, { recursive: true, force: true });
}
