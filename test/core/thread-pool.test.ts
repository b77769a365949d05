import { setMaxListeners } from 'node:events';
import { expect, it } from 'vitest';
import { runAsOwner } from '../../functions/core/threads/owner.js';
import { runInThread } from '../../functions/core/threads/pool.js';

const match = (regex: RegExp, text: string, options = {}) => {
  const span = { start: 0, end: text.length };
  const input = {
    source: regex.source,
    flags: regex.flags,
    context: 0,
    data: new TextEncoder().encode(text),
    blocks: [span],
    files: [{ name: 'a', block: 0, ...span }],
    room: { files: 1, lines: 1 },
  };
  return runInThread('matchLines', input, { timeoutMs: 60_000, ...options });
};

const ENDLESS = [/(a+)+$/, `${'a'.repeat(100)}!`] as const;

it('stops a task that runs out of time, and takes the next', async () => {
  expect(await match(...ENDLESS, { timeoutMs: 50 })).toBeUndefined();
  expect(await match(/b/, 'abc')).toMatchObject({ results: [{ snippet: 'abc' }] });
});

it("stops a task at its caller's deadline", async () => {
  await expect(match(...ENDLESS, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({ code: 'unavailable' });
});

it('reports a task that throws, and takes the next', async () => {
  await expect(runInThread('matchLines', {}, { timeoutMs: 60_000 })).rejects.toMatchObject({ code: 'unavailable' });
  expect(await match(/b/, 'abc')).toMatchObject({ results: [{ snippet: 'abc' }] });
});

it('leaves threads for others while one tenant has many endless tasks, with no request log', async () => {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  let ended = 0;
  const endless = Array.from({ length: 24 }, () =>
    runAsOwner('greedy', () => match(...ENDLESS, { signal: stop.signal }).finally(() => ended++)),
  );
  expect(await runAsOwner('neighbour', () => match(/b/, 'abc'))).toMatchObject({ results: [{ snippet: 'abc' }] });
  expect(ended).toBe(0);
  stop.abort();
  await Promise.allSettled(endless);
  expect(await runAsOwner('greedy', () => match(/b/, 'abc'))).toMatchObject({ results: [{ snippet: 'abc' }] });
});
