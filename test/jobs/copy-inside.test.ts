import { HeadObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { afterEach, describe, expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { withGuard } from '../../functions/storage/guarded-store.js';
import { COPY_PART_BYTES } from '../../functions/storage/s3/s3-copy.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { type AwsLikeS3, awsLikeS3ForSuite } from '../support/aws-like-s3.js';
import { filesIn } from '../support/backends.js';
import type { Fault, ProxiedRequest } from '../support/s3-proxy.js';
import { openService } from '../support/service.js';
import { elsewhere, fill, namesIn } from './job-setup.js';

const aws = (await awsLikeS3ForSuite()) as AwsLikeS3;
const inSet = { changeSet: { id: 'set' } };

const isCopy = ({ headers }: ProxiedRequest) => 'x-amz-copy-source' in headers;

/** The requests that have carried a file's bytes, in either direction. */
const listTransfers = () =>
  aws.proxy.requests.filter(
    (request) => /^\/[^/?]+\/files\//.test(request.url) && /GET|PUT/.test(request.method) && !isCopy(request),
  );

/** Acts once, as the first copy arrives. */
function atCopy(act: () => Promise<unknown> | undefined, fault?: Fault) {
  aws.proxy.decide = async (request) => {
    if (!isCopy(request)) return undefined;
    aws.proxy.decide = () => undefined;
    await act();
    return fault;
  };
}

async function open(paths: string[], versioned = true) {
  const bucket = await aws.createBucket({ versioned });
  const store = new S3ObjectStore(bucket);
  await fill(store, paths);
  aws.proxy.requests.length = 0;
  return { bucket, store, files: filesIn(store), rival: filesIn(elsewhere(store)) };
}

describe.skipIf(!aws)('on AWS', () => {
  afterEach(() => {
    aws.proxy.decide = () => undefined;
  });

  it('no bytes pass through the service in a copy, a move, an undo or a restore', async () => {
    const paths = [...namesIn('a', 3), 'a/ü +%41?versionId=1&#', 'one'];
    const { store, files } = await open(paths);
    await files.copy('a', 'b');
    await files.move('b', 'c', inSet);
    await files.history().undo('set');
    await files.copy('one', 'two');
    await files.move('two', 'three');
    await files.delete('three');
    await files.history().restore('three');
    expect(listTransfers()).toEqual([]);
    const keys = (await store.list({ prefix: 'files/t/' })).objects.map(({ key }) => key.slice('files/t/'.length));
    const copies = paths.slice(0, 4).map((path) => path.replace('a/', 'b/'));
    expect(keys).toEqual([...paths.slice(0, 4), ...copies, 'one', 'three']);
    expect(await Promise.all([...copies, 'three'].map((path) => files.readText(path)))).toEqual(paths);
  });

  it("a moved file keeps another program's headers and metadata, and gets the author of the move", async () => {
    const { bucket, store } = await open([]);
    const given = { ContentType: 'text/csv', CacheControl: 'no-store', Metadata: { owner: 'ann' } };
    await bucket.client.send(new PutObjectCommand({ Bucket: bucket.bucket, Key: 'files/t/a/1', Body: 'x', ...given }));
    const files = filesIn(store, { author: 'key:mover' });
    await files.move('a', 'b', inSet);
    const moved = await bucket.client.send(new HeadObjectCommand({ Bucket: bucket.bucket, Key: 'files/t/b/1' }));
    expect(moved).toMatchObject(given);
    expect((await files.history().versions('b/1')).versions[0]).toMatchObject({
      author: 'key:mover',
      changeSet: 'set',
    });
  });

  it.each([
    ['made', []],
    ['changed', ['b/1']],
  ])('a move spares a target that is %s while the copy is on its way', async (_, existing) => {
    const { files, rival } = await open(['a/1', ...existing]);
    atCopy(() => rival.write('b/1', 'theirs'));
    expect(await files.move('a', 'b', { overwrite: true })).toMatchObject({ files: 0, skipped: ['a/1'] });
    expect([await files.readText('a/1'), await files.readText('b/1')]).toEqual(['a/1', 'theirs']);
  });

  it.each([true, false])('a move leaves a source that changes meanwhile (versioning: %s)', async (versioned) => {
    const { store, files, rival } = await open(['a/1'], versioned);
    atCopy(() => rival.append('a/1', '!'));
    expect(await files.move('a', 'b')).toMatchObject({ files: 0, skipped: ['a/1'] });
    expect([await files.readText('a/1'), await store.head('files/t/b/1')]).toEqual(['a/1!', null]);
  });

  it('a copy takes the new content of a source that changes meanwhile and has no versions', async () => {
    const { files, rival } = await open(['a/1'], false);
    atCopy(() => rival.append('a/1', '!'));
    expect([(await files.copy('a', 'b')).files, await files.readText('b/1')]).toEqual([1, 'a/1!']);
  });

  it.each<Fault>([
    { kind: 'error-in-200' },
    { kind: 'drop-answer' },
    { kind: 'cut-body' },
    { kind: 'fail-after' },
    { kind: 'refuse', status: 409 },
    { kind: 'refuse', status: 403 },
  ])('a move is made once after %j', async (fault) => {
    const { store, files } = await open(['a/1']);
    atCopy(() => undefined, fault);
    expect((await files.move('a', 'b')).files).toBe(1);
    const { versions } = await store.versions('files/t/b/1');
    expect([await files.readText('b/1'), versions.length, await store.head('files/t/a/1')]).toEqual(['a/1', 1, null]);
  });

  it('a large file is copied in parts, and not at all if access ends before the last', async () => {
    const { store, files } = await open([]);
    const body = Buffer.alloc(COPY_PART_BYTES + 7, 'large');
    await store.put('files/t/a/1', body, { kind: 'create' });
    aws.proxy.requests.length = 0;
    await files.copy('a', 'b');
    expect([listTransfers(), aws.proxy.requests.filter(isCopy).length]).toEqual([[], 2]);
    expect(body.equals((await store.get('files/t/b/1')).body)).toBe(true);

    aws.proxy.requests.length = 0;
    const revoked = withGuard(store, async () => {
      if (aws.proxy.requests.some(isCopy)) throw new AfsError('unauthorized', 'The key has been revoked.');
    });
    await expect(filesIn(revoked).copy('a/1', 'c')).rejects.toMatchObject({ code: 'unauthorized' });
    expect(await store.head('files/t/c')).toBeNull();
  });

  it("a mount's files are read, and never copied from what the mount hides", async () => {
    const { store } = await open(['shared/1']);
    const { admin } = await openService({ store });
    await (await admin.tenant('source')).write('docs/1', 'shared/1');
    const api = await admin.tenant('t', { mounts: [{ path: 'shared', tenant: 'source', directory: 'docs' }] });
    expect((await api.post('/v1/copy', { from: 'shared', to: 'b' })).json).toEqual({ files: 1 });
    expect([(await api.read('b/1')).text, aws.proxy.requests.filter(isCopy)]).toEqual(['shared/1', []]);
  });
});
