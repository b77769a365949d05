import { build } from 'esbuild';
import { expect, it } from 'vitest';

it('loads neither the AWS SDK nor a model client when the library is imported', async () => {
  const entry = 'functions/index.ts';
  const options = { bundle: true, packages: 'external', platform: 'node', format: 'esm', write: false } as const;
  const { inputs } = (await build({ ...options, entryPoints: [entry], metafile: true })).metafile;
  const loaded = new Set([entry]);
  for (const file of loaded) {
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind === 'import-statement') loaded.add(path);
  }
  expect(loaded).toContain('zod');
  expect([...loaded].filter((name) => /^(@aws-sdk\/|openai)/.test(name))).toEqual([]);
});
