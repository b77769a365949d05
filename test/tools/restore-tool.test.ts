import { expect, it } from 'vitest';
import { openPast } from './past-setup.js';

const FIRST = '2026-03-01T09:30:00Z';

it('gives a renamed file its old content, in a change set that can be undone', async () => {
  const { api, call, writeHourly } = await openPast();
  await writeHourly('a', 'old', 'new');
  await call('move', { fileName: 'a', newName: 'b' });
  expect((await call('restore', { fileName: 'b', at: FIRST }, { 'x-change-set': 'run' })).text).toBe(
    'Restored "b" to what it held at 2026-03-01T10:30:00+01:00. It was named "a" then.',
  );
  expect([await api.paths(), (await api.read('b')).text]).toEqual([['b'], 'old']);
  await api.post('/v1/changes/run/undo', {});
  expect([await api.paths(), (await api.read('b')).text]).toEqual([['b'], 'new']);
});

it.each([
  [undefined, 'new'],
  [FIRST, 'old'],
])('brings back a deleted file, with at %s, once however often the call is repeated', async (at, content) => {
  const { api, call, writeHourly } = await openPast();
  await writeHourly('a', 'old', 'new');
  await api.remove('a');
  const restore = () => call('restore', { fileName: 'a', at }, { 'idempotency-key': 'once' });
  const first = await restore();
  expect([first.ok, (await api.read('a')).text]).toEqual([true, content]);
  await api.write('a', 'later');
  expect([(await restore()).text, (await api.read('a')).text]).toEqual([first.text, 'later']);
});

it.each([
  [{ fileName: 'a' }, '"a" is not deleted. To go back to an earlier version'],
  [{ fileName: 'a', at: '2026-03-01T11:30' }, 'already holds what it did at 2026-03-01T11:30:00+01:00'],
  [{ fileName: 'a', at: '2026-03-01' }, 'Nothing was changed or deleted. There was no file "a" at'],
  [{ fileName: 'a', at: '2999-01-01' }, 'future'],
  [{ fileName: 'a', at: 'last week' }, 'cannot be read'],
  [{ fileName: 'never' }, 'never existed'],
])('changes nothing for %j, and says why', async (args, words) => {
  const { api, call, writeHourly } = await openPast();
  await writeHourly('a', 'old', 'new');
  expect(await call('restore', args)).toMatchObject({ ok: false, text: expect.stringContaining(words) });
  expect([await api.paths(), (await api.get('/v1/versions/a')).json.versions.length]).toEqual([['a'], 2]);
});

it('does not put a deleted file in the place of another that has taken its name', async () => {
  const { api, call, writeHourly } = await openPast();
  await writeHourly('a', 'deleted');
  await api.remove('a');
  await writeHourly('a', 'another');
  const { ok, text } = await call('restore', { fileName: 'a' });
  expect([ok, (await api.read('a')).text]).toEqual([false, 'another']);
  await call('restore', { fileName: 'a', at: /Another file has the name .* at set to (\S+)\.$/.exec(text)[1] });
  expect((await api.read('a')).text).toBe('deleted');
});

it.each([{ write: [] }, { readOnly: ['a'] }, { write: ['other/**'] }])('is refused to a key with %j', async (rules) => {
  const { admin, api, writeHourly } = await openPast();
  await writeHourly('a', 'old', 'new');
  const narrow = await admin.issue('t', rules);
  const { json } = await narrow.tool('file_access_restore', { fileName: 'a', at: FIRST });
  expect([json.error.code, (await api.read('a')).text]).toEqual(['forbidden', 'new']);
});
