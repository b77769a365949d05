import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Ledger } from '../../clients/cli/sync/ledger.js';
import { planPush } from '../../clients/cli/sync/push.js';
import { scratchFolder } from '../support/backends.js';
import { onPath, reportMissing } from '../support/programs.js';
import { SEED, seededRandom } from '../support/random.js';
import { commandForSuite } from './command.js';

const { json, client } = await commandForSuite();
const hasGit = onPath('git') !== undefined;
if (!hasGit) reportMissing('git', 'Install it to compare "afs push --gitignore" with it.');

function writeAll(folder: string, files: Record<string, string>): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

it('follows .gitignore only when asked, and says what it left out', async () => {
  const folder = writeAll(scratchFolder(), {
    '.gitignore': '\ufeffdist/\r\n*.log\r\n',
    'dist/a': '',
    'b.log': '',
    c: '',
  });
  expect((await json(`push ${folder} plain --dry-run`)).created).toHaveLength(4);
  const { created, skipped } = await json(`push ${folder} kept --gitignore`);
  expect(created.sort()).toEqual(['.gitignore', 'c']);
  expect(skipped).toEqual(['b.log', 'dist'].map((path) => ({ path, reason: 'in .gitignore' })));
});

describe.skipIf(!hasGit)('beside git', () => {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (cwd: string, ...args: string[]) => execFileSync('git', args, { cwd, env, stdio: 'pipe' }).toString();

  async function expectSameAsGit(folder: string, rules: object) {
    const ledger = new Ledger(join(scratchFolder(), 'none'));
    const excluded = (path: string) => (path === '.git' ? path : undefined);
    const pairing = { client, folder, directory: 'new', ledger, excluded, dryRun: true, force: false };
    const { tasks } = await planPush(pairing, { gitignore: true });
    const listed = git(folder, '-c', 'core.ignoreCase=false', 'ls-files', '-z', '--others', '--exclude-standard');
    const kept = listed.split('\0').filter((path) => path !== '' && path !== 'link/.gitignore');
    expect(tasks.map(({ path }) => path).sort(), JSON.stringify(rules)).toEqual(kept.sort());
  }

  const DIRECTORIES = ['', 'a/', 'a/build/', 'a/[b]/', 'a/[b]/build/', 'build/', 'build/a/'];
  const NAMES = ['x.log', 'keep.log', 'Y.LOG', '#n', 'two words', 'é.md'];
  const PATTERNS = [
    ...['*.log', 'keep.log', '/x.log', 'build', 'build/', '/build', 'build/*', 'build/**', '**/build/a', 'a/**/x.log'],
    ...['*', '*/', '/*', 'a/*.log', '?.log', '[xy].*', '\\#n', '#n', 'two words  ', '\\[b\\]/', 'é.md', 'a/'],
  ];
  const repository = () => {
    const files = DIRECTORIES.flatMap((directory) => NAMES.map((name) => [directory + name, '']));
    const folder = writeAll(scratchFolder(), Object.fromEntries(files));
    git(folder, 'init', '-q');
    return folder;
  };

  it('lets an inner file take back a directory, takes rules from above the folder, and follows no link', async () => {
    const rules = { '.gitignore': 'build/\n*.log\n', 'a/.gitignore': '!build/\n!keep.log\n', all: '*', 'link/f': '' };
    const folder = writeAll(repository(), rules);
    symlinkSync('../all', join(folder, 'link/.gitignore'));
    for (const part of ['', 'a', 'a/[b]']) await expectSameAsGit(join(folder, part), rules);
  });

  it(`keeps the same files under random nested rules (seed ${SEED})`, async () => {
    const random = seededRandom(SEED);
    const rule = () => (random() < 0.4 ? '!' : '') + PATTERNS[Math.floor(random() * PATTERNS.length)];
    const folder = repository();
    for (let round = 0; round < 60; round++) {
      const rules = Object.fromEntries(
        DIRECTORIES.map((at) => [`${at}.gitignore`, Array.from({ length: Math.floor(random() * 4) }, rule).join('\n')]),
      );
      await expectSameAsGit(writeAll(folder, rules), rules);
    }
  }, 60_000);
});
