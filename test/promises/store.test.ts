import { afterAll, afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { filePath } from '../support/api.js';
import { quickFolder } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { startS3Proxy } from '../support/s3-proxy.js';
import { say, startScriptedModel } from '../support/scripted-model.js';
import { openService } from '../support/service.js';
import { RELEASES, readSample } from './releases.js';
import { restoreBucket, restoreFolder } from './store/copies.js';

const model = await startScriptedModel();
afterEach(() => model.verify());
afterAll(() => model.close());

const HERONS = ['notes/07.md', 'notes/17.md', 'notes/27.md', 'notes/37.md'];

/** Today's service over a fresh copy of a release's store, a minute after that was written. */
async function openCopy(release: string, kind: 'folder' | 'bucket', endpoint = minioUrl) {
  let sample = readSample(release, kind);
  let storage = quickFolder();
  if (kind === 'folder') {
    const withNewEtags = restoreFolder(sample.entries, storage);
    sample = JSON.parse(withNewEtags(JSON.stringify(sample)));
  } else {
    const bucket = await createBucket();
    await restoreBucket(sample.entries, bucket);
    storage = `s3://${bucket.bucket}`;
    vi.stubEnv('AWS_ENDPOINT_URL_S3', endpoint);
  }
  const time = { now: sample.writtenAt + 60_000 };
  const { admin } = await openService({ env: { ...model.env, AFS_STORAGE: storage }, clock: () => time.now });
  const api = admin.as(sample.credentials.key);
  const texts = (...paths: string[]) =>
    Promise.all(paths.map((path) => api.read(path).then(({ code, text }) => code ?? text)));
  const search = async (pattern: string) => {
    const { results, complete } = (await api.post('/v1/search', { pattern })).json;
    expect(complete).toBe(true);
    return results.map(({ fileName }: { fileName: string }) => fileName);
  };
  return { sample, admin, api, time, texts, search };
}

const kinds = minioUrl ? (['folder', 'bucket'] as const) : (['folder'] as const);

describe.each(RELEASES.flatMap((release) => kinds.map((kind) => [kind, release] as const)))(
  'the %s that %s wrote',
  (kind, release) => {
    it('gives the same files, versions, change sets, sessions, usage and settings', async () => {
      const { sample, admin, api } = await openCopy(release, kind);
      // A copy of a bucket has new times.
      const kept = (name: string, value: unknown) => (kind === 'bucket' && name === 'modifiedAt' ? undefined : value);
      for (const [path, answer] of Object.entries(sample.answers)) {
        const expected = JSON.parse(JSON.stringify(answer, kept));
        expect((await (path.startsWith('/v1/tenants') ? admin : api).get(path)).json, path).toMatchObject(expected);
      }
      for (const [path, bytes] of Object.entries(sample.files)) {
        expect((await api.read(path)).bytes.toString('base64'), path).toBe(bytes);
      }
    });

    it('holds its keys and its token to their rules, and its tenant to its quota', async () => {
      const { sample, api, time } = await openCopy(release, kind);
      const statuses = async (name: string) => {
        const caller = api.as(sample.credentials[name]);
        const answers = [
          await caller.read('notes/00.md'),
          await caller.read('plan.md'),
          await caller.write('new', 'x'),
        ];
        return answers.map(({ status }) => status);
      };
      expect(await statuses('reader')).toEqual([200, 403, 403]);
      expect(await statuses('token')).toEqual([403, 200, 403]);
      expect(await statuses('revoked')).toEqual([401, 401, 401]);
      expect((await api.write('large', 'x'.repeat(99_500))).code).toBe('quota_exceeded');
      time.now += 3_600_000;
      expect(await statuses('token')).toEqual([401, 401, 401]);
    });

    it('restores old versions, undoes a change set with a move, and redoes one that was undone', async () => {
      const { sample, api, texts } = await openCopy(release, kind);
      const { versionId } = sample.answers['/v1/versions/plan.md'].versions.at(-1);
      expect((await api.get(`${filePath('plan.md')}?version=${versionId}`)).text).toBe('first\n');
      await api.post('/v1/versions/plan.md', { versionId });
      await api.post('/v1/versions/deleted.txt', {});
      expect(await texts('plan.md', 'deleted.txt')).toEqual(['first\n', 'deleted, as it was\n']);

      expect((await api.post('/v1/changes/tidy/undo', {})).status).toBe(200);
      expect(await texts('created.txt', 'archive/moved.txt')).toEqual(['not_found', 'not_found']);
      for (const name of ['edited', 'moved', 'removed']) {
        expect(await texts(`${name}.txt`)).toEqual([`${name}, as it was\n`]);
      }

      const repeated = await api.post('/v1/changes/mistake/undo', {});
      expect(repeated.json).toMatchObject({ id: sample.undoId, files: [{ path: 'undone.txt', action: 'keep' }] });
      await api.post(`/v1/changes/${sample.undoId}/undo`, {});
      expect(await texts('undone.txt')).toEqual(['a mistake\n']);
    });

    it("follows a move that only its change set records to the file's earlier name", async () => {
      const { api, texts } = await openCopy(release, kind);
      await api.post('/v1/move', { from: 'archive/moved.txt', to: 'latest.txt' });
      await api.write('latest.txt', 'changed\n');
      const { versions } = (await api.get('/v1/versions/latest.txt')).json;
      expect(versions.map(({ path }) => path)).toEqual([undefined, undefined, 'archive/moved.txt', 'moved.txt']);
      await api.post('/v1/versions/latest.txt', { versionId: versions[3].versionId });
      expect(await texts('latest.txt')).toEqual(['moved, as it was\n']);
      await api.call('DELETE', '/v1/versions/latest.txt');
      for (const path of ['moved.txt', 'archive/moved.txt'])
        expect((await api.get(`/v1/versions/${path}`)).code).toBe('not_found');
    });

    it('answers a retried write and a retried turn from their receipts', async () => {
      const { sample, api, texts } = await openCopy(release, kind);
      const append = (content: string) =>
        api.tool('file_access_append', { fileName: 'log.txt', content }, { 'idempotency-key': 'append-1' });
      expect((await append('once\n')).json).toMatchObject(sample.appended);
      expect((await append('other\n')).code).toBe('conflict');
      expect(await texts('log.txt')).toEqual(['once\n']);
      const turn = await api.post('/v1/chat', { message: 'Write a poem.' }, { 'idempotency-key': 'turn-1' });
      expect(turn.json).toMatchObject(sample.poem);
    });

    it('finds the right files, before and after they change', async () => {
      const { api, search } = await openCopy(release, kind);
      expect(await search('heron')).toEqual(HERONS);
      await api.write('notes/07.md', 'It has flown.\n');
      await api.write('notes/39.md', 'Another heron.\n');
      expect(await search('heron')).toEqual([...HERONS.slice(1), 'notes/39.md']);
    });

    it('goes on with the turn that waits for approval, which can then be undone', async () => {
      const { sample, api, texts } = await openCopy(release, kind);
      const { sessionId, turnId, approvals } = sample.waiting;
      model.script(say('Signed.'));
      const turn = await api.post(`/v1/sessions/${sessionId}/approvals`, {
        approvalId: approvals[0].id,
        approve: true,
      });
      expect(turn.json).toMatchObject({ turnId, status: 'completed', reply: 'Signed.' });
      expect(model.requests[0]?.messages.map(({ text }) => text)).toEqual(
        expect.arrayContaining(['Write a poem.', 'I wrote the poem.', 'Sign it.']),
      );
      expect(await texts('contract.txt')).toEqual(['signed\n']);
      await api.post(`/v1/changes/${turnId}/undo`, {});
      expect(await texts('contract.txt')).toEqual(['contract, as it was\n']);
    });

    it('goes on with its /memory/chat session', async () => {
      const { api } = await openCopy(release, kind);
      model.script(say('Tea.'));
      const turn = await api.post('/memory/chat', { message: 'What do I drink?', session_id: 'diary' });
      expect(turn.json).toMatchObject({ session_id: 'diary', content: 'Tea.' });
      const shown = JSON.stringify(model.requests[0]?.body);
      for (const text of ['Answer briefly.', 'Remember my drink.', 'Likes tea.', 'Noted.'])
        expect(shown).toContain(text);
    });
  },
);

// Packs are derived, so they are no promise. Those of release 1 hold no document's text, and so are not trusted.
it.skipIf(!minioUrl).each(['release-1'])('rebuilds the packs of %s, once', async (release) => {
  const proxy = await startS3Proxy(minioUrl as string);
  onTestFinished(() => proxy.close());
  const { search } = await openCopy(release, 'bucket', proxy.url);
  const fetchesFiles = async () => {
    const before = proxy.requests.length;
    expect(await search('heron')).toEqual(HERONS);
    const gets = proxy.requests.slice(before).filter(({ method }) => method === 'GET');
    return gets.some(({ url }) => url.split('?')[0]?.includes('/files/acme/'));
  };
  expect([await fetchesFiles(), await fetchesFiles()]).toEqual([true, false]);
});
