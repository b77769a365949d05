import { describe, expect, it } from 'vitest';
import { backends } from '../support/backends.js';
import { actionsOf, move, openDraft, readTree } from './support.js';

const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const withLine = (text: string, line: string) => text.replace(line, line.toUpperCase());

describe.each(backends)('a merge on $name', ({ open }) => {
  const start = async (files: Record<string, string | Uint8Array>) => openDraft(files, await open());

  it('shows nothing outside until it is made, and is one change set that can be undone', async () => {
    const before = { edited: LINES, deleted: 'old\n', 'dir/moved': 'same\n', untouched: 'u' };
    const { real, draft, review, merge } = await start(before);
    await draft.write('edited', withLine(LINES, 'two'));
    await draft.remove('deleted');
    await move(draft, 'dir', 'other');
    await draft.write('new/file', 'fresh\n');
    const after = { edited: withLine(LINES, 'two'), 'new/file': 'fresh\n', 'other/moved': 'same\n', untouched: 'u' };
    expect(await readTree(draft)).toEqual(after);
    expect(await readTree(real)).toEqual(before);

    const { files, conflicts, revision } = await review();
    expect(files).toEqual([
      { path: 'deleted', kind: 'deleted', diff: expect.stringContaining('-old') },
      { path: 'edited', kind: 'changed', diff: expect.stringContaining('-two\n+TWO') },
      { path: 'new/file', kind: 'created', diff: expect.stringContaining('+fresh') },
      { path: 'other/moved', kind: 'moved', from: 'dir/moved', diff: '--- a/dir/moved\n+++ b/other/moved\n' },
    ]);
    expect(conflicts).toEqual([]);
    expect((await real.get('/v1/drafts')).json.drafts).toMatchObject([
      { id: 'd', author: expect.stringMatching(/^key:/) },
    ]);

    const merged = await merge({ revision });
    expect(actionsOf(merged)).toEqual({
      deleted: 'delete',
      'dir/moved': 'delete',
      edited: 'write',
      'new/file': 'write',
      'other/moved': 'write',
    });
    expect(await readTree(real)).toEqual(after);
    expect(await readTree(draft)).toEqual(after);
    expect((await real.get('/v1/drafts')).json.drafts).toEqual([]);
    expect((await real.get('/v1/drafts/d')).code).toBe('not_found');
    const kinds = (await real.get(`/v1/changes/${merged.json.id}`)).json.files.map(({ kind }) => kind);
    expect(kinds).toEqual(['deleted', 'changed', 'created', 'moved']);

    expect((await real.post(`/v1/changes/${merged.json.id}/undo`, {})).status).toBe(200);
    expect(await readTree(real)).toEqual(before);
  });

  it("keeps a colleague's lines, and follows a move on either side", async () => {
    const { real, draft, merge } = await start({ both: LINES, ours: LINES, theirs: LINES, doomed: 'x' });
    for (const path of ['both', 'ours', 'theirs']) {
      await draft.write(path, withLine(LINES, 'one'));
      await real.write(path, withLine(LINES, 'five'));
    }
    await draft.remove('doomed');
    await move(draft, 'ours', 'ours2');
    await move(real, 'theirs', 'theirs2');
    await move(real, 'doomed', 'doomed2');
    expect(actionsOf(await merge())).toEqual({
      both: 'merge',
      doomed2: 'delete',
      ours: 'delete',
      ours2: 'merge',
      theirs2: 'merge',
    });
    const text = 'ONE\ntwo\nthree\nfour\nFIVE\n';
    expect(await readTree(real)).toEqual({ both: text, ours2: text, theirs2: text });
  });

  it('changes nothing if there is a conflict, and settles each as it is told', async () => {
    const { real, draft, review, merge } = await start({ line: LINES, gone: LINES, kept: LINES, fine: 'a' });
    await draft.write('line', 'ours\n');
    await real.write('line', 'theirs\n');
    await draft.write('gone', 'ours\n');
    await real.remove('gone');
    await draft.remove('kept');
    await real.write('kept', 'hotfix\n');
    await draft.write('twice', 'ours\n');
    await real.write('twice', 'theirs\n');
    await draft.write('fine', 'b');
    const before = await readTree(real);

    const { conflicts } = await review();
    expect(conflicts.map(({ path }) => path)).toEqual(['gone', 'kept', 'line', 'twice']);
    expect((await merge()).status).toBe(409);
    expect((await merge({ resolve: [{ path: 'line', use: 'draft' }] })).status).toBe(409);
    expect(await readTree(real)).toEqual(before);

    const resolve = conflicts.map(({ path, etag }) => ({ path, etag, use: path === 'kept' ? 'current' : 'draft' }));
    expect(actionsOf(await merge({ resolve }))).toEqual({
      fine: 'write',
      gone: 'write',
      kept: 'keep',
      line: 'write',
      twice: 'write',
    });
    const after = { fine: 'b', gone: 'ours\n', kept: 'hotfix\n', line: 'ours\n', twice: 'ours\n' };
    expect([await readTree(real), await readTree(draft)]).toEqual([after, after]);
  });

  it('swaps two names, and puts a file where a directory was and a directory where a file was', async () => {
    const { real, draft, merge } = await start({ a: 'A', b: 'B', file: 'F', 'dir/x': 'X' });
    for (const [from, to] of ['at', 'ba', 'tb']) await move(draft, from, to);
    await move(draft, 'file', 'kept');
    await draft.write('file/inner', 'I');
    await draft.remove('dir/x');
    await draft.write('dir', 'D');
    const after = { a: 'B', b: 'A', dir: 'D', 'file/inner': 'I', kept: 'F' };
    expect(await readTree(draft)).toEqual(after);
    expect((await merge()).status).toBe(200);
    for (const [path, text] of Object.entries(after)) expect((await real.read(path)).text).toBe(text);
    expect((await real.read('dir/x')).status).toBe(404);
  });

  it('leaves what is not chosen in the draft, and a discard removes it', async () => {
    const { real, draft, review, merge } = await start({ a: '1', b: '1', c: '1' });
    for (const path of ['a', 'b', 'c']) await draft.write(path, '2');
    expect(actionsOf(await merge({ paths: ['a'] }))).toEqual({ a: 'write' });
    expect((await real.call('DELETE', '/v1/drafts/d?path=b')).status).toBe(200);
    expect((await review()).files.map(({ path }) => path)).toEqual(['c']);
    expect(await readTree(draft)).toEqual({ a: '2', b: '1', c: '2' });
    expect((await real.call('DELETE', '/v1/drafts/d')).status).toBe(200);
    expect(await readTree(draft)).toEqual({ a: '2', b: '1', c: '1' });
    expect((await real.get('/v1/drafts')).json.drafts).toEqual([]);
  });
});
