import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig, type Plugin } from 'vitest/config';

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

/**
 * Has the service's worker threads run the build that the global setup made. From source, each new thread would first
 * start tsx, which takes longer than most tasks do. The processes that tests start from source still go that way.
 */
const builtThread: Plugin = {
  name: 'built-thread',
  transform(code, id) {
    if (!id.endsWith('/functions/core/threads/pool.ts')) return;
    return code.replace(/new URL\(.\.\/thread\.mjs., import\.meta\.url\)/, 'process.env.AFS_TEST_THREAD || $&');
  },
};

/** Tests run much code a few times each, so it pays to optimize later. Only Node 20 has this flag. */
const optimizeLater = process.version.startsWith('v20.') ? ['--interrupt-budget=500000'] : [];

const common = {
  // With more room for new objects, fewer collections are needed.
  execArgv: ['--max-semi-space-size=64', ...optimizeLater],
  setupFiles: ['test/support/offline.ts', 'test/support/clean-up.ts'],
  // Node reads these certificates at each start, which can be a third of a short command's time. No test needs them.
  env: { NODE_EXTRA_CA_CERTS: '' },
  // These bound a hang. No test asserts on speed.
  testTimeout: 120_000,
  hookTimeout: 180_000,
};

export default defineConfig({
  test: {
    // To load and warm up the code takes longer than most files' tests do, so files share processes where they can.
    projects: [
      {
        plugins: [builtThread],
        test: {
          ...common,
          name: 'shared',
          include: ['test/**/*.test.ts'],
          exclude: ['test/frameworks/**', ...mocking],
          isolate: false,
        },
      },
      { plugins: [builtThread], test: { ...common, name: 'isolated', include: mocking } },
    ],
    globalSetup: ['test/support/global-setup.ts'],
    // One more than a small machine has cores, since a test often waits for a server or a timer.
    maxWorkers: 3,
  },
});
