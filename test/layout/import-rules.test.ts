import { expect, it } from 'vitest';
import { violationsIn } from './import-rules.js';

const check = (sources: Record<string, string>) => violationsIn(new Map(Object.entries(sources)));

it('reports an import that runs upward, whether static, lazy or of types', () => {
  const source = "import type { A } from '../files/a.js';\nawait import('../http/b.js');\nimport '../app.js';";
  expect(check({ 'functions/storage/x.ts': source })).toEqual(
    ['files', 'http', 'app.ts'].map((part) => `functions/storage/x.ts must not import functions/${part}`),
  );
});

it('passes an import that runs downward, and one of the contract', () => {
  const source = "import '../../storage/a.js';\nimport '../b.js';\nimport '../../contract/c.js';";
  expect(check({ 'functions/files/text/x.ts': source })).toEqual([]);
});

it('keeps the contract out of core, and the service out of the client', () => {
  expect(check({ 'functions/core/x.ts': "import '../contract/a.js';" })).toHaveLength(1);
  expect(check({ 'clients/typescript/x.ts': "import '../../functions/files/a.js';" })).toHaveLength(1);
});

it('lets the console import the policy, and nothing else of its folder', () => {
  expect(check({ 'clients/console/x.ts': "import '../../common/rules/policy.js';" })).toEqual([]);
  expect(check({ 'clients/console/x.ts': "import '../../functions/file-api/files.js';" })).toHaveLength(1);
});

it('reports a folder without a rule, and an import from outside the source', () => {
  expect(check({ 'functions/misc/x.ts': '' })).toHaveLength(1);
  expect(check({ 'functions/app.ts': "import '../test/x.js';" })).toHaveLength(1);
});

it('reports files of one folder that import each other', () => {
  const sources = {
    'clients/console/a.ts': "import type { B } from './b.js';",
    'clients/console/b.tsx': "await import('./a.js');",
  };
  expect(check(sources)).toEqual(['A circle: clients/console/a.ts -> clients/console/b.tsx -> clients/console/a.ts']);
});
