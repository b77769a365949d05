import { randomBytes } from 'node:crypto';
import type { WriteAnswer } from '../../../common/contract/files.js';
import type { DownloadAnswer, UploadAnswer } from '../../../common/contract/transfers.js';
import type { Check } from './check.js';
import { type Connection, expectStatus, fileRoute, request } from './connection.js';

/** More than a gateway that buffers its answers can send. */
const STREAMED_BYTES = 11 * 1024 * 1024;

const upload = ({ url, headers }: UploadAnswer, body: string | Uint8Array) =>
  // MinIO hangs up after a refusal, which would fail the next request on the connection.
  request(url, { method: 'PUT', headers: { ...headers, connection: 'close' }, body: body as BodyInit });

async function uploadLarge(api: Connection, path: string): Promise<Buffer> {
  const bytes = randomBytes(STREAMED_BYTES);
  const link = await api.json<UploadAnswer>('POST', '/v1/uploads', { path, size: bytes.length });
  expectStatus(await upload(link, bytes), 'The upload URL', 200);
  return bytes;
}

/** What the bucket and the roles must allow, and must refuse. */
export const storageChecks: Record<string, Check> = {
  'a missing file is a 404': async ({ tenant }) => {
    for (const method of ['GET', 'HEAD'])
      expectStatus(await tenant.api.send(method, fileRoute('absent.txt')), method, 404);
  },

  'conditional writes': async ({ tenant: { api } }) => {
    const route = fileRoute('raced.txt');
    const racers = ['a', 'b', 'c', 'd'].map((text) => api.send('PUT', route, text, { 'if-none-match': '*' }));
    const replies = (await Promise.all(racers)).map((reply) => expectStatus(reply, 'A racing create', 200, 412));
    const [winner, ...others] = replies.filter(({ status }) => status === 200);
    if (!winner || others.length > 0) throw new Error('Of four racing creates, not exactly one went through.');
    const etag = winner.headers.get('etag') ?? '';
    expectStatus(await api.send('GET', route, undefined, { 'if-none-match': etag }), 'A read of what is cached', 304);
    expectStatus(await api.send('PUT', route, 'next', { 'if-match': etag }), 'A write with the ETag', 200);
    expectStatus(await api.send('PUT', route, 'stale', { 'if-match': etag }), 'A write with a stale ETag', 412);
  },

  // The service looks before it writes, so only an upload URL shows what storage does with a stale condition.
  'storage honours conditions': async ({ tenant: { api } }) => {
    const ignored: string[] = [];
    for (const header of ['If-None-Match', 'If-Match']) {
      const link = await api.json<UploadAnswer>('POST', '/v1/uploads', {
        path: 'guarded.txt',
        size: 5,
        overwrite: true,
      });
      await api.write('guarded.txt', `after the URL with ${header}`);
      if (expectStatus(await upload(link, 'stale'), 'A stale upload', 200, 412).status === 200) ignored.push(header);
    }
    if (ignored.length === 0) return undefined;
    return `The S3 server ignores ${ignored.join(' and ')}. With more than one instance, writes will be lost.`;
  },

  versioning: async ({ tenant: { api } }) => {
    const { versionId }: WriteAnswer = JSON.parse((await api.write('versioned.txt', 'first')).bytes.toString());
    if (!versionId)
      throw new Error('The bucket keeps no versions, so history and undo cannot work. Turn versioning on.');
    await api.write('versioned.txt', 'second');
    await api.expectContent('versioned.txt', 'first', `?version=${encodeURIComponent(versionId)}`);
    const { versions } = await api.json<{ versions: unknown[] }>('GET', '/v1/versions/versioned.txt');
    if (versions.length !== 2) throw new Error(`Two writes left ${versions.length} versions.`);
  },

  'a delete': async ({ tenant: { api } }) => {
    const route = fileRoute('deleted.txt');
    await api.write('deleted.txt', 'gone');
    expectStatus(await api.send('DELETE', route), 'The delete', 200);
    expectStatus(await api.send('GET', route), 'A read after the delete', 404);
  },

  // The receipt of an Idempotency-Key is tagged for its lifecycle rule, which takes a permission of its own.
  'a tagged put': async ({ tenant: { api } }) => {
    const write = () => api.write('keyed.txt', 'once', { 'idempotency-key': 'doctor', 'if-none-match': '*' });
    const [first, again] = [await write(), await write()];
    if (!first.bytes.equals(again.bytes)) throw new Error('A repeated write did not get the first answer.');
  },

  'large files by URL': async ({ tenant: { api } }) => {
    const bytes = await uploadLarge(api, 'large.bin');
    const { url } = await api.json<DownloadAnswer>('POST', '/v1/downloads', { path: 'large.bin' });
    if (!expectStatus(await request(url), 'The download URL', 200).bytes.equals(bytes)) {
      throw new Error('The download URL gave other bytes than were uploaded.');
    }
  },

  'a streamed answer': async ({ tenant: { api } }) =>
    api.expectContent('streamed.bin', await uploadLarge(api, 'streamed.bin')),

  'tenants are kept apart': async ({ tenant, neighbor }) => {
    const route = fileRoute('private.txt');
    await neighbor.api.write('private.txt', 'private');
    expectStatus(await tenant.api.send('GET', route), "Reading the neighbor's path", 404);
    expectStatus(
      await tenant.api.send('GET', route, undefined, { 'x-tenant-id': neighbor.id }),
      'Naming the neighbor',
      403,
    );
    expectStatus(await tenant.api.send('GET', '/v1/tenants'), "An admin route with a tenant's key", 403);
  },

  'IAM keeps them apart too': async ({ admin, tenant, neighbor }) => {
    await neighbor.api.write('private.txt', 'private');
    const route = `/v1/tenants/${tenant.id}/isolation?neighbor=${neighbor.id}`;
    const { tenantRefused, serviceRefused } = await admin.json<Record<string, boolean>>('GET', route);
    if (tenantRefused)
      return serviceRefused ? undefined : "The service's own credentials reach tenant data. Narrow them to control/.";
    if (serviceRefused) throw new Error("A tenant's session reaches its neighbor's file. Check the bucket's policy.");
    return 'Only the service keeps tenants apart. That is normal locally; on AWS, set AFS_TENANT_ROLE_ARN.';
  },
};
