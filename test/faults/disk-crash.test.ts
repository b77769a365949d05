import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { FileSystemAgentFileStore } from '../../functions/index.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { scratchFolder } from '../support/backends.js';
import { buildProgram } from '../support/builds.js';

const SIZE = 1_000_000;
const program = await buildProgram('test/faults/writer.ts');
const writer = (root: string, fatalStep = 0) => [program, root, `${SIZE}`, `${fatalStep}`];

it("leaves a whole file after kill -9 at each step of a write, and the dead process's lock blocks nobody", async () => {
  const root = scratchFolder();
  const store = new FileSystemAgentFileStore(root);
  const claims = () => readdirSync(join(root, '.afs/locks')).length;
  const states = new Map([
    ['old', 'old'],
    ['a'.repeat(SIZE), 'new'],
  ]);
  const found: string[] = [];
  await store.writeFile('f', 'old');
  for (let step = 1; ; step++) {
    expect(step).toBeLessThan(30);
    const [code, signal] = await once(spawn(process.execPath, writer(root, step), { stdio: 'ignore' }), 'exit');
    // The write had fewer steps than this, so each of them has been tried.
    if (code === 0) break;
    expect([signal, claims()]).toEqual(['SIGKILL', 1]);

    found.push(states.get((await store.readFile('f')) ?? '') ?? 'damaged');
    // A lock that was only waited out would outlast this signal.
    await store.writeFile('f', 'old', { signal: AbortSignal.timeout(12_000) });
    expect([await store.listFiles('', { recursive: true }), claims()]).toEqual([['f'], 0]);
  }
  expect(found.join(' ')).toMatch(/^(old ){4,}new( new)+$/);

  await new DiskObjectStore(root).prune(new Date(0));
  expect(readdirSync(root, { recursive: true }).filter((name) => String(name).endsWith('.tmp'))).toEqual([]);
  for (const { versionId, size } of (await store.files.history().versions('f')).versions) {
    expect((await store.readFile('f', { versionId } as object))?.length).toBe(size);
  }
});

it('keeps the old file when the disk takes only part of the new one', async () => {
  const root = scratchFolder();
  const store = new FileSystemAgentFileStore(root);
  await store.writeFile('f', 'old');
  const limited = ['-c', 'ulimit -f 500; exec "$@"', 'sh', process.execPath, ...writer(root)];
  const { stdout } = await promisify(execFile)('sh', limited);
  expect(stdout).toContain('unavailable: The disk is full');
  expect(await store.readFile('f')).toBe('old');
  expect(readdirSync(root, { recursive: true }).filter((name) => String(name).endsWith('.tmp'))).toEqual([]);
});
