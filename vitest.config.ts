import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

// `npm run test:frameworks` installs what the tests of that folder need, and runs them.
const files = readdirSync(join(import.meta.dirname, 'test'), { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== 'frameworks')
  .flatMap(({ name }) =>
    readdirSync(join(import.meta.dirname, 'test', name), { recursive: true }).map((path) => `test/${name}/${path}`),
  )
  .filter((path) => path.endsWith('.test.ts'));

/** A mocked module, global or clock would outlast its file, if only in what other modules remember of it. */
const MOCKS = /\.(mock|doMock|stubGlobal|useFakeTimers|setSystemTime)\(/;
const mocking = files.filter((path) => MOCKS.test(readFileSync(join(import.meta.dirname, path), 'utf8')));

const common = {
  setupFiles: ['test/support/offline.ts', 'test/support/clean-up.ts'],
  // These bound a hang. No test asserts on speed.
  testTimeout: 120_000,
  hookTimeout: 180_000,
};

export default defineConfig({
  test: {
    // To load and warm up the code takes longer than most files' tests do, so files share processes where they can.
    projects: [
      {
        test: {
          ...common,
          name: 'shared',
          include: ['test/**/*.test.ts'],
          exclude: ['test/frameworks/**', ...mocking],
          isolate: false,
        },
      },
      { test: { ...common, name: 'isolated', include: mocking } },
    ],
    globalSetup: ['test/support/global-setup.ts'],
    // One more than a small machine has cores, since a test often waits for a server or a timer.
    maxWorkers: 3,
  },
});
