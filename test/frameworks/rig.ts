import pMap from 'p-map';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { type Listening, listen } from '../../functions/local/listen.js';
import type { Api } from '../support/api.js';
import { quickFolder } from '../support/backends.js';
import { createBucket, MINIO_REMEDY, minioUrl } from '../support/minio.js';
import { type Line, type ScriptedModel, say, startScriptedModel } from '../support/scripted-model.js';
import { openService } from '../support/service.js';

export const LATIN_1 = Buffer.from('caf\xe9 heron\nplain\n', 'latin1');
export const UTF_16 = Buffer.from('\ufeffa heron\r\nplain\r\n', 'utf16le');

/** vitest.config.ts says which tests run over a folder, and which over S3. */
async function storageEnv(): Promise<Record<string, string>> {
  if (process.env.AFS_TEST_STORAGE !== 's3') return { AFS_STORAGE: quickFolder() };
  if (!minioUrl) throw new Error(`These tests need MinIO. ${MINIO_REMEDY}`);
  const { env } = await createBucket();
  // The AWS SDK reads its endpoint from the process's own variables.
  Object.assign(process.env, env);
  return env;
}

/** A service on loopback and a scripted model, for all the tests of a file. */
export function useRig(storage = storageEnv) {
  let server: Listening;
  let admin: Api;
  let model: ScriptedModel;
  let tenants = 0;
  beforeAll(async () => {
    const service = await openService({ env: await storage() });
    [admin, server, model] = [service.admin, await listen(service.app, '127.0.0.1', 0), await startScriptedModel()];
  });
  afterEach(() => model.verify());
  afterAll(() => Promise.all([server.close(), model.close()]));

  /** A new tenant with these files. `client` is for the adapter and has its requests noted; `other` is another writer. */
  async function tenant(files: Record<string, string | Uint8Array> = {}, rules?: object) {
    const id = `t${tenants++}`;
    const { key } = await admin.tenant(id);
    const other = new Client({ url: server.url, key });
    await pMap(Object.entries(files), ([path, content]) => other.files.write(path, content), { concurrency: 8 });
    const requests: string[] = [];
    const client = other.with({
      key: rules ? (await admin.issue(id, rules)).key : key,
      fetch: (url, init) => {
        requests.push(`${init?.method} ${new URL(String(url)).pathname}`);
        return fetch(url, init);
      },
    });
    const bytes = async (path: string) => Buffer.from((await other.files.read(path)).bytes);
    const text = async (path: string) => (await bytes(path)).toString();
    const paths = () => other.store.listFiles('', { recursive: true });
    return { client, other, requests, bytes, text, paths, env: { AFS_URL: server.url, AFS_KEY: key as string } };
  }

  /** Has the model make these calls in an agent's run, and gives the result that it was sent for each. */
  async function converse(calls: Line[], run: (model: ScriptedModel) => Promise<unknown>): Promise<string[]> {
    model.script(...calls, say('Done.'));
    await run(model);
    return model.requests.slice(1).map(({ last }) => last);
  }

  return { tenant, converse };
}
