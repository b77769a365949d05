import { defineConfig } from 'vitest/config';

const OVER_A_FOLDER = ['examples.test.ts', 'openai-endpoint.test.ts'];

export default defineConfig({
  root: import.meta.dirname,
  // The adapters lie outside this folder, and must find the frameworks in it.
  resolve: { dedupe: ['deepagents', '@mastra/core', 'just-bash'] },
  test: {
    globalSetup: ['../support/global-setup.ts'],
    // An adapter sees only the API, so it is tested over one storage. Its example runs over the other.
    projects: [
      { extends: true, test: { name: 'disk', include: OVER_A_FOLDER } },
      {
        extends: true,
        test: {
          name: 's3',
          env: { AFS_TEST_STORAGE: 's3' },
          exclude: [...OVER_A_FOLDER, 'node_modules'],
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
