import { expect, it } from 'vitest';
import { violationsIn } from './import-rules.js';

const check = (sources: Record<string, string>) => violationsIn(new Map(Object.entries(sources)));

it('reports an import that runs upward, whether static, lazy or of types', () => {
  const source = "import type { A } from '../files/a.js';\nawait import('../http/b.js');\nimport '../app.js';";
  expect(check({ 'functions/storage/x.ts': source })).toEqual(
    ['files', 'http', 'app.ts'].map((part) => `functions/storage/x.ts must not import functions/${part}`),
  );
});

it('passes an import that runs downward, and one of common/', () => {
  const source = "import '../../storage/a.js';\nimport '../b.js';\nimport '../../../common/c.js';";
  expect(check({ 'functions/files/views/x.ts': source })).toEqual([]);
});

it.each(['common/x.ts', 'clients/typescript/x.ts', 'clients/console/x.ts'])('keeps the service out of %s', (file) => {
  const up = '../'.repeat(file.split('/').length - 1);
  expect(check({ [file]: `import '${up}functions/core/a.js';` })).toEqual([`${file} must not import functions/core`]);
});

it('lets history use the job executor, and keeps history out of jobs', () => {
  expect(check({ 'functions/history/x.ts': "import '../jobs/a.js';" })).toEqual([]);
  expect(check({ 'functions/jobs/x.ts': "import '../history/a.js';" })).toHaveLength(1);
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
