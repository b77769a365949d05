// The converters that are compared, and how to install and run them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shell } from '../../package/shell.js';
import { PROJECT_ROOT } from '../../support/programs.js';
import type { Conversion } from './timing.js';

const VENV = join(PROJECT_ROOT, '.tools', 'markitdown');
const OPTIONS = {
  cwd: PROJECT_ROOT,
  env: { PIP_DISABLE_PIP_VERSION_CHECK: '1', ORT_DISABLE_TELEMETRY: '1', PYTHONDONTWRITEBYTECODE: '1' },
};

type Command = [program: string, ...args: string[]];
const here = (name: string) => join(import.meta.dirname, name);
export const PYTHON = join(VENV, 'bin', 'python');
export const OURS: Command = [process.execPath, '--import', 'tsx', here('ours.ts')];
export const ANYDOC: Command = [process.execPath, '--import', 'tsx', here('anydoc.ts')];
export const MARKITDOWN: Command = [PYTHON, here('peer.py'), 'markitdown'];
/** One command for each of pdfplumber's ways to find a table. */
export const PDFPLUMBER = ['lines', 'ruled-rows', 'text', 'phrases'].map(
  (way): Command => [PYTHON, here('peer.py'), way],
);

export const run = ([program, ...args]: Command) => shell(program, args, OPTIONS);

export async function installTools(): Promise<void> {
  if (!existsSync(VENV)) await run(['python3', '-m', 'venv', VENV]);
  await run([PYTHON, '-m', 'pip', 'install', '-q', '-r', here('requirements.txt')]);
}

/** Each side runs in a process of its own. Await one before the next, so that they do not slow each other. */
export async function convert(
  side: Command,
  paths: string[],
  rounds: number,
): Promise<{ results: Conversion[]; peakMib: number }> {
  return JSON.parse(await run([...side, String(rounds), ...paths]));
}
