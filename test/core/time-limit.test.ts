import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { withTimeLimit } from '../../functions/core/time-limit.js';

it('fires after its time, even if garbage is collected meanwhile', async () => {
  const caller = new AbortController();
  const signal = withTimeLimit(caller.signal, 200);
  const fired = once(signal, 'abort');
  await setImmediate();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  await fired;
  expect([signal.aborted, caller.signal.aborted]).toEqual([true, false]);
});

it("fires at once with its caller's signal", () => {
  const caller = new AbortController();
  const signal = withTimeLimit(caller.signal, 60_000);
  caller.abort();
  expect(signal.aborted).toBe(true);
});
