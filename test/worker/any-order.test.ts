import { expect, it } from 'vitest';
import { parseNotification } from '../../functions/events/changes.js';
import { SEED, seededRandom } from '../support/random.js';
import { notificationOf } from '../support/worker.js';
import { everyKey, found } from '../tenants/users.js';
import { openEndpoint, openRig } from './fixture.js';

const WORDS = ['heron', 'egret', 'crane'];

const NOT_NOTIFICATIONS = [
  '',
  'null',
  '[]',
  '{"Records": 1}',
  '{"Records": [{}]}',
  '<xml/>',
  '{"Type": "Notification"}',
];

it.each([0, 1, 2, 3])(`gives the same answers and events, however messages come (seed ${SEED} + %i)`, async (round) => {
  const random = seededRandom(SEED + round);
  const below = (limit: number) => Math.floor(random() * limit);
  const [rig, endpoint] = [await openRig(), await openEndpoint()];
  const api = await rig.admin.tenant('t', { webhook: { url: endpoint.url } });
  const workers = [rig.background.worker, (await rig.newProcess()).worker];
  const files = new Map<string, string>();
  const made: string[] = [];
  const sent: string[] = [];

  for (let phase = 0; phase < 3; phase++) {
    for (let step = 0; step < 70; step++) {
      const [path, word] = [`${below(3)}/${below(30)}.md`, WORDS[below(3)]];
      const deletes = files.has(path) && below(3) === 0;
      await (deletes ? api.remove(path) : api.write(path, word));
      if (deletes) files.delete(path);
      else files.set(path, word);
      made.push(`${deletes ? 'file.deleted' : 'file.written'} ${path}`);
    }
    const fresh = rig.messages.splice(0).map(({ body }) => body);
    sent.push(...fresh);
    const anyEarlier = () => sent[below(sent.length)];
    const repeated = Array.from({ length: 50 }, anyEarlier);
    const cut = Array.from({ length: 10 }, () => anyEarlier().slice(0, below(150)));
    const messages = [...fresh, ...repeated, ...cut, ...NOT_NOTIFICATIONS]
      .map((body, at) => ({ id: String(at), body, isRetry: below(10) === 0, place: random() }))
      .sort((a, b) => a.place - b.place);
    while (messages.length > 0) {
      const failed = await Promise.all(workers.map((worker) => worker.handle(messages.splice(0, 1 + below(40)))));
      expect(failed.flat()).toEqual([]);
    }

    const reader = (await rig.newProcess()).admin.as(api.key);
    for (const word of WORDS) {
      const expected = [...files.keys()].filter((path) => files.get(path) === word).sort();
      const { passages } = (await reader.post('/v1/retrieve', { query: word, limit: 50 })).json;
      expect([await found(reader, word), passages.map((it) => it.fileName).sort()]).toEqual([expected, expected]);
    }
  }
  const bodies = new Map(endpoint.received.map(({ headers, body }) => [headers['webhook-id'], body]));
  expect(endpoint.received.filter(({ headers, body }) => bodies.get(headers['webhook-id']) !== body)).toEqual([]);
  const told = [...bodies.values()].map((body) => JSON.parse(body)).map(({ type, data }) => `${type} ${data.path}`);
  expect(told.sort()).toEqual(made.sort());
  expect(new Set(rig.errors)).toEqual(new Set(['message dropped: It is no S3 notification.']));
  expect(rig.background.calls.some(({ method, key }) => method === 'put' && key.includes('/packs/'))).toBe(true);
  expect(await everyKey(rig.store, ['files/'])).toHaveLength(files.size);
});

it.each([
  '{"Service": "Amazon S3", "Event": "s3:TestEvent"}',
  notificationOf('other', 'afs/files/t/a'),
  notificationOf('ours', 'afs/files/t/a', 'LifecycleExpiration:Delete'),
  notificationOf('ours', 'afs/files/t/a', 's3:ObjectCreated:PutTagging'),
  ...['files/t/a', 'afs/cache/t/a', 'afs/files/T*/a', 'afs/files/t/', 'afs/files/t/a/', 'afs/files/t/../u/a'].map(
    (key) => notificationOf('ours', key),
  ),
])('finds no change to a file in %s', (body) => {
  expect(parseNotification(body, { bucket: 'ours', prefix: 'afs/' })).toEqual([]);
});
