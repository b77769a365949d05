import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../common/limits.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { makeDocx, paragraph, run } from '../documents/make-office.js';
import { backends } from '../support/backends.js';
import { actionsOf, move, openDraft, readTree } from './support.js';

const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const docx = (...lines: string[]) => makeDocx(lines.map((line) => paragraph(run(line))));
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');

describe('a merge by line', () => {
  const forms = {
    'UTF-8 with CRLF': (text: string) => Buffer.from(text.replaceAll('\n', '\r\n')),
    'UTF-8 with a BOM': (text: string) => Buffer.from(`\ufeff${text}`),
    'UTF-16': (text: string) => utf16(text.replaceAll('\n', '\r\n')),
    'Windows-1252': (text: string) => Buffer.from(text, 'latin1'),
    'no last line end': (text: string) => Buffer.from(text.trimEnd()),
  };
  it.each(Object.entries(forms))('keeps %s', async (_, encode) => {
    const text = `café\n${LINES}`;
    const { real, draft, merge } = await openDraft({ f: encode(text) }, undefined, {
      fallbackEncoding: 'windows-1252',
    });
    await draft.tool('file_access_replace', { fileName: 'f', oldString: 'one', newString: 'crème' });
    await real.tool('file_access_replace', { fileName: 'f', oldString: 'five', newString: 'thé' });
    expect(actionsOf(await merge())).toEqual({ f: 'merge' });
    expect((await real.read('f')).bytes).toEqual(encode(text.replace('one', 'crème').replace('five', 'thé')));
  });

  const asUtf8 = (text: string) => Buffer.from(text);
  it.each([
    ['LF to CRLF', asUtf8, forms['UTF-8 with CRLF']],
    ['CRLF to LF', forms['UTF-8 with CRLF'], asUtf8],
    ['Windows-1252 to UTF-8', forms['Windows-1252'], asUtf8],
    ['UTF-16 to its other byte order', utf16, (text: string) => utf16(text).swap16()],
  ])("keeps one side's conversion from %s, and the other's lines", async (_, from, to) => {
    const text = `café\n${LINES}`;
    for (const edited of [text.replace('two', 'TWO'), `${text}six\n`]) {
      for (const [ours, theirs] of [
        [to(text), from(edited)],
        [from(edited), to(text)],
      ]) {
        const { real, draft, merge } = await openDraft({ f: from(text) }, undefined, {
          fallbackEncoding: 'windows-1252',
        });
        await draft.write('f', ours);
        await real.write('f', theirs);
        const { id } = (await merge()).json;
        expect((await real.read('f')).bytes).toEqual(to(edited));
        await real.post(`/v1/changes/${id}/undo`, {});
        expect((await real.read('f')).bytes).toEqual(theirs);
      }
    }
  });

  it.each([
    ['both add an equal line in different places', 'f return a b', 'a b g return', 'f return a b g return'],
    ['both append one line, and the draft edits', 'A b same', 'a b same', 'A b same'],
    ['both append a line that the file has, and the draft edits', 'A b a', 'a b a', 'A b a'],
    ['both append a line that the file has, and the draft edits beside it', 'a B a', 'a b a', undefined],
    ['both append one line, and they another before it', 'a b same', 'a b more a same', undefined],
    ['both append', 'a b ours', 'a b theirs', 'a b ours theirs'],
    ['both insert one line, and they append', 'a new b', 'a new b c', 'a new b c'],
    ['both make one edit, and they append', 'A b', 'A b y', 'A b y'],
    ['both append one line, and they another', 'a b same', 'a b same more', undefined],
    ['both append one line, and the draft another', 'a b same more', 'a b same', undefined],
  ])('doubles no line when %s', async (_, ours, theirs, both) => {
    const toLines = (words: string) => `${words.replaceAll(' ', '\n')}\n`;
    const { real, draft, merge } = await openDraft({ f: toLines('a b') });
    await draft.write('f', toLines(ours));
    await real.write('f', toLines(theirs));
    expect([(await merge()).status, (await real.read('f')).text]).toEqual([both ? 200 : 409, toLines(both ?? theirs)]);
  });

  it('shows a document by its text, and never merges the lines of one', async () => {
    const { real, draft, review, merge } = await openDraft({ 'terms.docx': docx('Pay in 30 days.', 'a', 'b', 'c') });
    const ours = docx('Pay in 60 days.', 'a', 'b', 'c');
    await draft.write('terms.docx', ours);
    await real.write('terms.docx', docx('Pay in 30 days.', 'a', 'b', 'C'));
    const { files, conflicts } = await review();
    expect(files[0].diff).toContain('-Pay in 30 days.\n+Pay in 60 days.');
    expect(conflicts).toMatchObject([{ path: 'terms.docx' }]);
    await merge({ resolve: [{ path: 'terms.docx', use: 'draft' }] });
    expect((await real.read('terms.docx')).bytes).toEqual(ours);
  });

  it('needs no old version of the real file, and a draft outlasts them all', async () => {
    const store = new MemoryObjectStore();
    const { real, draft, review, merge } = await openDraft({ f: LINES, moved: LINES }, store);
    for (const path of ['f', 'moved']) {
      await draft.write(path, LINES.replace('one', 'ONE'));
      await real.write(path, LINES.replace('five', 'FIVE'));
    }
    await move(real, 'moved', 'there');
    await store.prune(new Date(Date.now() + 1000));
    expect((await review()).files[0].diff).toContain('-one\n+ONE');
    expect(actionsOf(await merge())).toEqual({ f: 'merge', there: 'merge' });
    expect((await real.read('there')).text).toBe('ONE\ntwo\nthree\nfour\nFIVE\n');
  });
});

describe.each(backends)('a merge on $name', ({ open }) => {
  it('shows a change of the executable bit, and merges it apart from the lines', async () => {
    const { real, draft, review, merge } = await openDraft({ ours: LINES, theirs: LINES }, await open());
    await draft.call('PUT', '/v1/files/ours?executable=true', LINES);
    await real.write('ours', `${LINES}six\n`);
    await draft.write('theirs', `${LINES}six\n`);
    await real.call('PUT', '/v1/files/theirs?executable=true', LINES);
    expect((await review()).files[0].diff).toContain('becomes executable');
    expect((await merge()).status).toBe(200);
    for (const path of ['ours', 'theirs']) {
      const { text, headers } = await real.read(path);
      expect([path, text, headers.get('x-executable')]).toEqual([path, `${LINES}six\n`, 'true']);
    }
  });

  it("follows the moves of another program's files, and merges with that program's edits", async () => {
    const store = await open();
    const { real, draft, merge } = await openDraft({}, store);
    const put = (key: string, text: string) => store.put(`files/t/${key}`, Buffer.from(text), { kind: 'overwrite' });
    for (const key of ['a', 'b', 'c']) await put(key, LINES);
    await move(draft, 'a', 'a2');
    for (const key of ['a2', 'b', 'c']) await draft.write(key, LINES.replace('one', 'ONE'));
    for (const key of ['a', 'b', 'c']) await put(key, LINES.replace('five', 'FIVE'));
    await move(real, 'c', 'c2');
    expect((await merge()).status).toBe(200);
    const text = 'ONE\ntwo\nthree\nfour\nFIVE\n';
    expect(await readTree(real)).toEqual({ a2: text, b: text, c2: text });
  });

  it('leaves out a change that was taken back, whatever others did to the file', async () => {
    const { real, draft, review, merge } = await openDraft({ f: 'old', g: 'old' }, await open());
    for (const text of ['new', 'old']) await draft.write('f', text);
    await draft.write('temporary', 'x');
    await draft.remove('temporary');
    await move(draft, 'g', 'h');
    await move(draft, 'h', 'g');
    await real.remove('f');
    expect(await review()).toMatchObject({ files: [], conflicts: [] });
    expect(actionsOf(await merge())).toEqual({});
    expect([await readTree(draft), (await real.get('/v1/drafts')).json.drafts]).toEqual([{ g: 'old' }, []]);
  });
});

describe('a conflict', () => {
  type Sides = Awaited<ReturnType<typeof openDraft>>;
  const cases: [string, (sides: Sides) => Promise<unknown>, RegExp, object | undefined][] = [
    [
      'both move a file',
      ({ real, draft }) => move(draft, 'a', 'ours').then(() => move(real, 'a', 'theirs')),
      /moved to "theirs"/,
      { b: 'B', ours: 'A' },
    ],
    [
      'the draft moves a file to a name that is taken since',
      async ({ real, draft }) => [await move(draft, 'a', 'c'), await real.write('c', 'C')],
      /Another file has the name "c"/,
      { b: 'B', c: 'A' },
    ],
    [
      'the draft moves a file over one that is changed since',
      async ({ real, draft }) => [await move(draft, 'a', 'b', true), await real.write('b', 'hotfix')],
      /deletes the file, and it has been changed/,
      { b: 'A' },
    ],
    [
      'the draft moves a file that is deleted since',
      async ({ real, draft }) => [await move(draft, 'a', 'c'), await real.remove('a')],
      /deleted since/,
      { b: 'B', c: 'A' },
    ],
    [
      'another file is moved over the one that the draft edits',
      async ({ real, draft }) => [await draft.write('b', 'ours'), await move(real, 'a', 'b', true)],
      /changed since/,
      { b: 'ours' },
    ],
    [
      "a file has taken the name of the draft's directory",
      async ({ real, draft }) => [await draft.write('c/x', 'X'), await real.write('c', 'C')],
      /"c" is in the way/,
      undefined,
    ],
    [
      'a directory that the draft replaces with a file has a new file',
      async ({ real, draft }) => [await draft.write('c', 'C'), await real.write('c/x', 'X')],
      /"c\/x" is in the way/,
      undefined,
    ],
  ];
  it.each(cases)('is named and settled either way when %s', async (_, work, reason, forDraft) => {
    for (const use of ['current', 'draft']) {
      const sides = await openDraft({ a: 'A', b: 'B' });
      await work(sides);
      const before = await readTree(sides.real);
      const { conflicts } = await sides.review();
      expect(conflicts).toEqual([expect.objectContaining({ reason: expect.stringMatching(reason) })]);
      expect(actionsOf(await sides.merge({ dryRun: true }))).toMatchObject({ [conflicts[0].path]: 'conflict' });
      expect((await sides.merge()).json.error).toMatchObject({
        code: 'conflict',
        message: expect.stringMatching(reason),
      });

      const { status } = await sides.merge({ resolve: [{ path: conflicts[0].path, use }] });
      const after = use === 'current' ? before : forDraft;
      expect([status, await readTree(sides.real)]).toEqual(after ? [200, after] : [409, before]);
    }
  });

  it('stands if the present file has changed again since its ETag was seen', async () => {
    const { real, draft, review, merge } = await openDraft({ f: 'old' });
    await draft.write('f', 'ours');
    await real.write('f', 'first');
    const [{ etag }] = (await review()).conflicts;
    await real.write('f', 'second');
    expect((await merge({ resolve: [{ path: 'f', use: 'draft', etag }] })).status).toBe(409);
    expect((await real.read('f')).text).toBe('second');
  });

  it('is found for a file too large to keep as a base, only if somebody has changed it', async () => {
    const store = new MemoryObjectStore();
    const { real, draft, review, merge } = await openDraft({}, store);
    const large = Buffer.alloc(LIMITS.textFileBytes + 1, 'x');
    for (const key of ['changed', 'same']) await store.put(`files/t/${key}`, large, { kind: 'create' });
    for (const key of ['changed', 'same']) await draft.remove(key);
    await real.write('changed', 'hotfix');
    await store.prune(new Date(Date.now() + 1000));
    expect((await review()).conflicts).toMatchObject([{ path: 'changed' }]);
    expect(actionsOf(await merge({ paths: ['same'] }))).toEqual({ same: 'delete' });
  });
});
