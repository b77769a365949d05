import { beforeAll, describe, expect, it } from 'vitest';
import { compileBan, compileGrant } from '../../common/rules/rule-globs.js';
import type { Api } from '../support/api.js';
import { backends } from '../support/backends.js';
import { openService } from '../support/service.js';

it.each([
  ['*.md', 'a.md', true],
  ['*.md', 'd/a.md', false],
  ['**/*.md', '.hidden/.a.MD', true],
  ['a/**/b', 'a/b', true],
  ['secret/', 'secret/x/y', true],
  ['secret/**', 'secret/a\u2028b', true],
  ['report (1)|2.txt', 'report (1)|2.txt', true],
  ['c++/*', 'c++/x', true],
  ['!x', 'y', false],
  ['[!a]?', 'bc', true],
  ['cafe\u0301/*', 'caf\u00e9/x', true],
  ['a\\*.md', 'a/b.md', true],
])('the rule %s on %s gives %s', (glob, path, matches) => {
  expect([compileGrant(glob)(path), compileBan(glob)(path)]).toEqual([matches, matches]);
});

async function openScoped(parts = {}) {
  const { admin } = await openService(parts);
  const owner = await admin.tenant('t');
  for (const path of ['docs/a.md', 'docs/keys/id.pem', 'docs/z.md', 'out/b.md', 'private/plan.md'])
    await owner.write(path, 'needle');
  const rules = { read: ['docs/**', 'out/**'], write: ['out/**', 'drop/**'], deny: ['**/*.pem'] };
  return { admin, scoped: await admin.issue('t', rules) };
}

describe('a scoped key', () => {
  let admin: Api;
  let scoped: Api;
  beforeAll(async () => {
    ({ admin, scoped } = await openScoped());
  });

  it.each(backends)('lists and searches only what it may read, directories included, on $name', async ({ open }) => {
    const { scoped } = await openScoped({ store: await open() });
    const paths = async (query: string) =>
      (await scoped.get(`/v1/files?${query}`)).json.entries.map((entry: { path: string }) => entry.path);
    expect([await paths(''), await paths('directory=docs'), await paths('directory=private')]).toEqual([
      ['docs', 'out'],
      ['docs/a.md', 'docs/z.md'],
      [],
    ]);
    const { results } = (await scoped.post('/v1/search', { pattern: 'needle' })).json;
    expect(results.map((result: { fileName: string }) => result.fileName)).toEqual([
      'docs/a.md',
      'docs/z.md',
      'out/b.md',
    ]);
  });

  it('learns no hidden name from a cursor or a suggestion', async () => {
    const { nextCursor } = (await scoped.get('/v1/files?recursive=true&limit=1')).json;
    expect(Buffer.from(nextCursor, 'base64url').toString()).toBe('docs/a.md');
    expect((await scoped.read('docs/plan.md')).text).not.toContain('private');
  });

  it('gets the same refusal whether or not the file exists', async () => {
    for (const path of ['private/plan.md', 'private/none.md', 'docs/keys/ID.PEM'])
      expect((await scoped.read(path)).code).toBe('forbidden');
  });

  it('cannot write outside its globs, nor read through an edit or a move', async () => {
    expect([(await scoped.write('docs/a.md', 'x')).status, (await scoped.remove('docs/a.md')).status]).toEqual([
      403, 403,
    ]);
    expect((await scoped.post('/v1/directories', { path: 'docs/new' })).status).toBe(403);
    expect((await scoped.write('drop/in.txt', 'x')).status).toBe(200);
    for (const [tool, args] of [
      ['file_access_replace', { fileName: 'drop/in.txt', oldString: 'y', newString: 'z' }],
      ['file_access_move', { fileName: 'drop/in.txt', newName: 'out/in.txt' }],
      ['file_access_move', { fileName: 'docs/a.md', newName: 'out/a.md' }],
    ] as const) {
      expect((await scoped.tool(tool, args)).json.error.code).toBe('forbidden');
    }
  });

  it('may do nothing with empty lists', async () => {
    const none = await admin.issue('t', { read: [], write: [] });
    expect([await none.paths(), (await none.write('x', '')).status]).toEqual([[], 403]);
  });
});
