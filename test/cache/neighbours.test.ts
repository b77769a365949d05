import { expect, it, onTestFinished, vi } from 'vitest';
import { Files } from '../../functions/file-api/files.js';
import { indexAhead } from '../../functions/search/index-ahead.js';
import { recall } from '../recall/fixture.js';
import { Instance, numbered } from '../search/fixture.js';
import { keysOf, openRig } from '../worker/fixture.js';

const NOTES = Object.fromEntries(Object.entries(numbered(40)).map(([path, text]) => [path, `Here is a plain ${text}`]));

const DISTURBANCES = {
  purge: async ({ scope }: Instance) => (await new Files(scope).history()).purge('d/0001.txt', {}),
  indexing: ({ scope }: Instance) => indexAhead(scope, Object.keys(NOTES), new AbortController().signal),
};

it.each([
  ['purge', 'search/packs/'],
  ['purge', 'recall/words/'],
  ['indexing', 'search/packs/'],
  ['indexing', 'recall/words/'],
] as const)("another tenant's %s does not keep a search from remembering its %s", async (disturbance, folder) => {
  const [own, neighbour] = [await new Instance().put(NOTES), await new Instance().put(NOTES)];
  let disturbed: Promise<void> | undefined;
  own.before = ({ method }) => {
    if (method !== 'list') return;
    disturbed ??= DISTURBANCES[disturbance](neighbour);
    return disturbed;
  };
  await recall(own, 'note');
  expect(own.called('put', `cache/t/${folder}`)).not.toEqual([]);
  await recall(own, 'note');
  expect(own.called('get', `cache/t/${folder}`)).toEqual([]);
});

it('indexes the other tenants of a batch although the first could use up all its time', async () => {
  const rig = await openRig();
  for (const tenant of ['slow', 'quick']) {
    await rig.admin.tenant(tenant);
    for (const [path, text] of Object.entries(NOTES)) {
      await rig.bucket.put(`files/${tenant}/${path}`, Buffer.from(text), { kind: 'create' });
    }
  }
  const timeouts: { ms: number; controller: AbortController }[] = [];
  const spy = vi.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => {
    timeouts.push({ ms, controller: new AbortController() });
    return timeouts.at(-1).controller.signal;
  });
  onTestFinished(() => spy.mockRestore());
  // When the slow tenant first lists its files, the shortest time that its indexing was given runs out.
  rig.background.hooks.before = async ({ method, key }) => {
    if (method !== 'list' || !key.startsWith('files/slow/')) return;
    rig.background.hooks.before = async () => {};
    const [shortest] = timeouts.filter(({ ms }) => ms > 10_000).sort((a, b) => a.ms - b.ms);
    shortest.controller.abort();
  };
  await rig.catchUp();
  const packsWritten = keysOf(rig.background.calls, 'put', 'cache/').filter((key) => key.includes('/packs/'));
  expect([packsWritten.map((key) => key.split('/')[1]), rig.errors]).toEqual([['quick', 'slow'], []]);
});
