import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: import.meta.dirname,
  // The adapters lie outside this folder, and must find the frameworks in it.
  resolve: { dedupe: ['deepagents', '@mastra/core', 'just-bash'] },
  test: {
    globalSetup: ['../support/global-setup.ts'],
    projects: [
      { extends: true, test: { name: 'disk' } },
      {
        extends: true,
        test: {
          name: 's3',
          env: { AFS_TEST_STORAGE: 's3' },
          exclude: ['examples.test.ts', 'openai-endpoint.test.ts', 'node_modules'],
        },
      },
    ],
    setupFiles: ['quiet.ts'],
    // These bound a hang. No test asserts on speed.
    testTimeout: 120_000,
    hookTimeout: 900_000,
    maxWorkers: 2,
  },
});
