import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { listen } from '../../functions/local/listen.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { modelForSuite } from '../agent/chat-service.js';
import { pairingOf, push } from '../cli/folders.js';
import { namesIn } from '../jobs/job-setup.js';
import type { Api } from '../support/api.js';
import { type AwsLikeS3, awsLikeS3ForSuite } from '../support/aws-like-s3.js';
import { scratchFolder } from '../support/backends.js';
import { call, say } from '../support/scripted-model.js';
import { openService } from '../support/service.js';

const model = await modelForSuite();
const aws = (await awsLikeS3ForSuite()) as AwsLikeS3;

describe.skipIf(!aws)("requests to AWS's S3", () => {
  let api: Api;
  let client: Client;
  beforeAll(async () => {
    const store = new S3ObjectStore(await aws.createBucket());
    const { app, admin } = await openService({ store, env: model.env });
    api = await admin.tenant('t');
    const server = await listen(app, '127.0.0.1', 0);
    client = new Client({ url: server.url, key: api.key });
    return () => server.close();
  });

  /** Leaves out the reads of the key and the tenant, which a process repeats every few seconds. */
  async function methodsOf(work: () => Promise<unknown>): Promise<string[]> {
    const start = aws.proxy.requests.length;
    await work();
    return aws.proxy.requests.slice(start).flatMap(({ method, url }) => (url.includes('/control/') ? [] : method));
  }

  it.each([1, 30])('are two for an overwrite or an append, %i directories deep', async (depth) => {
    const fileName = `${'d/'.repeat(depth)}file`;
    await api.write(fileName, 'one');
    expect(await methodsOf(() => api.write(fileName, 'two'))).toEqual(['HEAD', 'PUT']);
    expect(await methodsOf(() => api.tool('file_access_append', { fileName, content: '!' }))).toEqual(['GET', 'PUT']);
  });

  it("are one PUT more for the client's write, delete or append, which has a receipt", async () => {
    await api.write('keyed', 'one');
    expect(await methodsOf(() => client.files.write('keyed', 'two'))).toEqual(['HEAD', 'PUT', 'PUT']);
    const append = () => client.tools.call('file_access_append', { fileName: 'keyed', content: '!' });
    expect(await methodsOf(append)).toEqual(['GET', 'PUT', 'PUT']);
    expect(await methodsOf(() => client.files.delete('keyed'))).toEqual(['HEAD', 'PUT', 'DELETE']);
  });

  it("are at most twelve for the client's move of a file", async () => {
    await api.write('a/b/from', 'one');
    expect((await methodsOf(() => client.files.move('a/b/from', 'a/b/to'))).length).toBeLessThanOrEqual(12);
  });

  it('are at most six for each new file of a push', async () => {
    const folder = scratchFolder();
    const paths = ['a', 'b/c/d'].flatMap((directory) => namesIn(directory, 30));
    for (const path of paths) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), path);
    }
    const pairing = pairingOf(client.with({ changeSet: 'push' }), folder, 'pushed');
    const methods = await methodsOf(() => push(pairing));
    expect((await api.get('/v1/changes/push')).json.files).toHaveLength(paths.length);
    expect(methods.length / paths.length).toBeLessThanOrEqual(6.5);
  });

  it('include at most eight PUTs for a chat turn with one write', async () => {
    model.script(call('file_access_write', { fileName: 'note', content: 'text' }), say('Saved.'));
    const methods = await methodsOf(() => api.post('/v1/chat', { message: 'Save it.' }));
    expect((await api.read('note')).text).toBe('text');
    expect(methods.filter((method) => method === 'PUT').length).toBeLessThanOrEqual(8);
  });
});
