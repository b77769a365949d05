import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { buildCommand } from '../cli/command.js';
import { scratchFolder } from '../support/backends.js';
import { onPath, PROJECT_ROOT, reportMissing } from '../support/programs.js';
import { spawnServerFromSource } from '../support/service.js';

const curl = onPath('curl');
if (!curl) reportMissing('curl', 'Put it on PATH.');

interface Step {
  command: string;
  output: string;
}

/**
 * An `sh` block is one step that prints nothing. In a `console` block, a command starts with `$ `, goes on after a
 * closing backslash, and is followed by what it prints.
 */
function parseSteps(page: string): Step[] {
  return [...page.matchAll(/^```(sh|console)\n(.*?)^```/gms)].flatMap(([, kind, code = '']) => {
    if (kind === 'sh') return [{ command: code, output: '' }];
    const [, ...entries] = code.split(/^\$ /m);
    return entries.map((entry) => {
      const end = entry.search(/(?<!\\)\n/);
      return { command: entry.slice(0, end), output: entry.slice(end).trim() };
    });
  });
}

/** A folder that is the project, without the developer's own `.data` and `.env`. */
function linkFreshClone(): string {
  const folder = scratchFolder();
  for (const name of readdirSync(PROJECT_ROOT).filter((name) => !name.startsWith('.')))
    symlinkSync(join(PROJECT_ROOT, name), join(folder, name));
  return folder;
}

/** Runs the commands in one shell, as a reader would, and gives what each printed. The first that fails is the last. */
async function runInShell(commands: string[], cwd: string): Promise<string[]> {
  const script = ['exec 2>&1', 'set -eo pipefail', ...commands.map((command) => `${command}\nprintf '\\0'`)].join('\n');
  // The `npm test` that runs this passes its own settings on in variables.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$|FORCE_COLOR$)/.test(name));
  const env = { ...Object.fromEntries(inherited), no_proxy: '*', npm_config_update_notifier: 'false' };
  const { stdout } = await promisify(execFile)('bash', ['-c', script], { cwd, env, timeout: 100_000 }).catch(
    (error) => ({ stdout: `${error.stdout}\nThe shell ended with ${error.code ?? error.signal}.` }),
  );
  return stdout.split('\0').map((output) => output.trim());
}

/** On the page, `…` stands for any text within a line. */
function fits(shown: string, printed: string): boolean {
  const parts = shown.split('…').map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${parts.join('.+')}$`).test(printed);
}

const AFS = 'npm run -s afs --';
const PAGES = ['README.md', 'docs/guide.md', 'docs/review-guide.md', 'docs/sales-guide.md'];

it.skipIf(!curl).each(PAGES)('the commands of %s print what it shows', async (page) => {
  const [start, ...steps] = parseSteps(readFileSync(join(PROJECT_ROOT, page), 'utf8'));
  // The test takes this step itself, on a free port.
  expect(start?.command).toMatch(/^npm ci && npm start\b/);
  const cwd = linkFreshClone();
  const server = await spawnServerFromSource({ AFS_ADMIN_KEY: '' }, cwd);
  onTestFinished(() => server.stop());

  // The README shows that the command runs from source. The guides take a build, which starts several times sooner.
  const afs = page === 'README.md' ? AFS : `npm_lifecycle_event=afs node --liftoff-only "${await buildCommand()}"`;
  const commands = steps.map(({ command }) =>
    command.replaceAll('http://127.0.0.1:8787', server.url).replace(AFS, afs),
  );
  const outputs = await runInShell(commands, cwd);
  const seen = steps.map(({ command, output: shown }, index) => {
    const printed = outputs[index] ?? 'It was not run.';
    return { command, output: fits(shown, printed) ? shown : printed };
  });
  expect(seen).toEqual(steps);
  expect(steps.filter(({ output }) => output !== '').length).toBeGreaterThan(3);
});
