import { afterAll, vi } from 'vitest';

// Test files share a process, so each must leave it as it found it.
const environment = { ...process.env };

afterAll(() => {
  vi.unstubAllEnvs().restoreAllMocks();
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
  Object.assign(process.env, environment);
});
