import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { expect, it } from 'vitest';
import { DOCUMENT_LIMITS } from '../../functions/documents/limits.js';
import { AgentFileStoreService } from '../../infra/index.js';
import { scratchFolder } from '../support/backends.js';
import { bundleFolder } from '../support/builds.js';
import { tsxArgs } from '../support/service.js';

const MIB = 1024 * 1024;
/** What the runtime and one search are allowed, beside the cache and the converters. */
const OTHER_MIB = 96 + 192;
const CONVERSION_MIB = DOCUMENT_LIMITS.heapMiB + Math.max(...Object.values(DOCUMENT_LIMITS.engineBytes)) / MIB;

async function fillCache(lambdaMiB = ''): Promise<{ cacheMiB: number; conversions: number }> {
  const env = { ...process.env, AWS_LAMBDA_FUNCTION_MEMORY_SIZE: lambdaMiB };
  return JSON.parse((await promisify(execFile)(process.execPath, tsxArgs('test/cache/fill-cache.ts'), { env })).stdout);
}

it('fits a full cache, the largest conversions and a search in the function and in the worker', async () => {
  const stack = new Stack(new App({ outdir: scratchFolder() }), 'Test');
  new AgentFileStoreService(stack, 'Service', { bundleFolder: await bundleFolder() });
  const functions = Object.values(Template.fromStack(stack).findResources('AWS::Lambda::Function'));
  const sizes = functions.flatMap(({ Properties }) => Properties.MemorySize ?? []);
  // At this size Lambda gives one whole vCPU.
  expect(sizes).toEqual([1769, 1769]);
  for (const size of new Set<number>(sizes)) {
    const { cacheMiB, conversions } = await fillCache(String(size));
    expect(cacheMiB + conversions * CONVERSION_MIB + OTHER_MIB).toBeLessThanOrEqual(size);
    // The packs and word indexes of 40,000 source files take about this much.
    expect(cacheMiB).toBeGreaterThan(270);
  }
});

it.each([
  ['1769', 841],
  ['1024', 96],
  ['512', 64],
  ['', 352],
])('gives the cache, where Lambda names the memory "%s", %i MiB', async (size, expected) => {
  expect((await fillCache(size)).cacheMiB).toBe(expected - 1);
});
