import { type BigIntStats, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { FileSystemAgentFileStore } from '../../functions/index.js';
import { quickFolder } from '../support/backends.js';

/** A disk whose file times advance in ticks of a chosen length. */
const disk = vi.hoisted(() => ({
  tickMs: 1,
  /** Runs once a file's state has been taken, and before its bytes are read. */
  beforeRead: () => {},
  round<T>(stats: T): T {
    const times = stats as BigIntStats | undefined;
    if (!times?.ctimeNs) return stats;
    // Times that are not whole seconds never look as if they were.
    const [tick, offset] = [BigInt(disk.tickMs * 1e6), disk.tickMs < 1000 ? 1n : 0n];
    for (const name of ['ctimeNs', 'mtimeNs'] as const) times[name] -= (times[name] % tick) - offset;
    return stats;
  },
}));

vi.mock('node:fs', async (load) => {
  const fs = await load<typeof import('node:fs')>();
  return { ...fs, lstatSync: (...args: Parameters<typeof fs.lstatSync>) => disk.round(fs.lstatSync(...args)) };
});

vi.mock('node:fs/promises', async (load) => {
  const fs = await load<typeof import('node:fs/promises')>();
  const open = async (...args: Parameters<typeof fs.open>) => {
    const handle = await fs.open(...args);
    const readStats = handle.stat.bind(handle);
    const stat = async (options?: { bigint: true }) => {
      const stats = disk.round(await readStats(options));
      disk.beforeRead();
      return stats;
    };
    return Object.assign(handle, { stat });
  };
  return { ...fs, open };
});

describe.each([10, 1000])('on a disk whose times advance every %i ms', (tickMs) => {
  async function openAtStartOfTick() {
    Object.assign(disk, { tickMs, beforeRead: () => {} });
    const store = new FileSystemAgentFileStore(quickFolder());
    const write = (text: string) => writeFileSync(join(store.root, 'a'), text);
    const read = async () => (await store.retrieve({ query: 'bird' })).passages.map(({ text }) => text);
    write('bird');
    await read();
    await setTimeout(tickMs - (Date.now() % tickMs) + 4);
    return { write, read };
  }

  it('a change right after a search is found by the next', async () => {
    const { write, read } = await openAtStartOfTick();
    for (const text of ['bird one', 'bird two']) {
      write(text);
      expect(await read()).toEqual([text]);
    }
  }, 30_000);

  it('a change while the file is being read is found', async () => {
    const { write, read } = await openAtStartOfTick();
    write('bird one');
    disk.beforeRead = () => {
      disk.beforeRead = () => {};
      write('bird two');
    };
    expect([await read(), await read()]).toEqual([['bird two'], ['bird two']]);
  }, 30_000);
});
