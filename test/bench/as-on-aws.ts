import { ok } from 'node:assert';
import { readFile } from 'node:fs/promises';
import type { Plugin } from 'esbuild';

const HOST_TEST = 'AWS_S3_HOST.test(hostname)';

/**
 * Makes a bundle take any server for AWS. It then sends the requests that it would there, without MinIO's workarounds.
 */
export const asOnAws: Plugin = {
  name: 'as-on-aws',
  setup(build) {
    build.onLoad({ filter: /s3-bucket\.ts$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      ok(source.includes(HOST_TEST), `${path} no longer tells AWS by ${HOST_TEST}.`);
      return { contents: source.replace(HOST_TEST, 'true'), loader: 'ts' };
    });
  },
};
