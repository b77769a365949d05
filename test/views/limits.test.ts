import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { convertInThread } from '../../functions/documents/converter.js';
import { DOCUMENT_LIMITS } from '../../functions/documents/limits.js';
import { makeDocx } from '../documents/make-office.js';
import { tsxArgs } from '../support/service.js';
import { largeSheet } from './samples.js';

const sheet = largeSheet();
const inputOf = (bytes: Uint8Array) => ({ bytes: new Uint8Array(bytes), name: 'a.xlsx', view: 'text' }) as const;

it.each([
  [{ workMs: 1 }, /time ran out/, true],
  [{ heapMiB: 24 }, /more memory/, false],
])('stops a conversion at the limit %o, and runs the next', async (limit, cause, isRetried) => {
  const { refusal } = await convertInThread(inputOf(sheet), {}, { ...DOCUMENT_LIMITS, ...limit });
  expect(refusal).toMatchObject({ code: 'too_large', message: expect.stringMatching(cause) });
  expect(refusal?.retryAt !== undefined).toBe(isRetried);
  expect((await convertInThread(inputOf(makeDocx(['Small.'])), {})).refusal).toBeUndefined();
});

it('holds to the heap limit under the flags that Lambda gives Node', async () => {
  const flags = ['--max-semi-space-size=51', '--max-old-space-size=922'];
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, ...tsxArgs('test/views/heap-limit.ts')]);
  expect(stdout).toContain('needs more memory');
});

it('finishes a conversion that has begun when its caller gives up, and begins no other', async () => {
  const small = () => inputOf(makeDocx(['Small.']));
  await convertInThread(small(), {});
  const caller = new AbortController();
  const outcomes = Promise.allSettled([1, 2].map(() => convertInThread(small(), { signal: caller.signal })));
  // The first is under way before any answer can come back from its thread.
  process.nextTick(() => caller.abort());
  expect((await outcomes).map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
});

it('hands a file to the thread, and keeps no second copy', async () => {
  const input = inputOf(makeDocx(['Small.']));
  expect(Buffer.from((await convertInThread(input, {})).text).toString()).toBe('Small.\n');
  expect(input.bytes.length).toBe(0);
});
