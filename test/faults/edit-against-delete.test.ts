import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { backends, filesIn, intercepted } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { findOrInstall, reportMissing } from '../support/programs.js';
import { startS3Proxy } from '../support/s3-proxy.js';
import { startSeaweed } from '../support/seaweed.js';

const weed = findOrInstall('weed', 'seaweedfs');
if (!weed)
  reportMissing('SeaweedFS', 'Put weed on PATH, or install micromamba or conda and it is fetched from conda-forge.');

let seaweed: Awaited<ReturnType<typeof startSeaweed>> | undefined;
beforeAll(async () => {
  seaweed = weed ? await startSeaweed(weed) : undefined;
});
afterAll(() => seaweed?.stop());

const openSeaweed = async () => withPrefix(new S3ObjectStore(seaweed?.bucket), `${crypto.randomUUID()}/`);
const honouring = [
  ...backends.filter(({ name }) => name !== 's3'),
  ...(weed ? [{ name: 'SeaweedFS', open: openSeaweed }] : []),
];

/** Two writers, of which the rival acts once, just before the other's first `method`. */
async function race(root: ObjectStore, method: string, act: (rival: ReturnType<typeof filesIn>) => Promise<unknown>) {
  const rival = filesIn(root, { store: { ...withPrefix(root, 'files/t/'), location: 'rival' } });
  await rival.write('f', 'old');
  let acted = false;
  const delayed = intercepted(root, async (call, proceed) => {
    if (call.method === method && !acted) {
      acted = true;
      await act(rival);
    }
    return proceed();
  });
  return filesIn(delayed);
}

describe.each(honouring)('on $name', ({ open }) => {
  it('an edit does not bring back a file that was deleted under it', async () => {
    const files = await race(await open(), 'put', (rival) => rival.delete('f'));
    await expect(files.replace('f', { oldText: 'old', newText: 'new' })).rejects.toMatchObject({ code: 'not_found' });
    expect(await files.readText('f')).toBeNull();
  });

  it('an append to a file that was deleted under it starts a new one', async () => {
    const files = await race(await open(), 'put', (rival) => rival.delete('f'));
    await files.append('f', 'line');
    expect(await files.readText('f')).toBe('line');
  });

  it('a conditional delete spares a file that was edited under it', async () => {
    const files = await race(await open(), 'delete', (rival) => rival.append('f', ' and new'));
    const ifMatch = [(await files.stat('f'))?.etag as string];
    await expect(files.delete('f', { ifMatch })).rejects.toMatchObject({ code: 'precondition_failed' });
    expect(await files.readText('f')).toBe('old and new');
  });
});

it.skipIf(!minioUrl)("takes AWS's 404 to If-Match for a delete by another", async () => {
  const made = await createBucket();
  const proxy = await startS3Proxy(made.endpoint);
  const store = new S3ObjectStore({ bucket: made.bucket, client: createS3Client({ endpoint: proxy.url }) });
  const files = await race(store, 'put', async (rival) => {
    await rival.delete('f');
    proxy.decide = ({ method }) => (method === 'PUT' ? { kind: 'refuse', status: 404 } : undefined);
  });
  await expect(files.replace('f', { oldText: 'old', newText: 'new' })).rejects.toMatchObject({ code: 'not_found' });
  await proxy.close();
});
