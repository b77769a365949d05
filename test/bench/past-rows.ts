import { deepStrictEqual, strictEqual } from 'node:assert';
import { ListObjectVersionsCommand, type ListObjectVersionsOutput, S3Client } from '@aws-sdk/client-s3';
import type { Api } from '../support/api.js';
import { ALL_KINDS, changeFiles, expectSuccess, makeTree, pickScattered } from './changed-tree.js';
import { toTheEnd } from './job-rows.js';
import { addInTurns } from './report.js';
import { type Bench, BUCKET } from './rig.js';

async function listBareVersions(client: S3Client, Prefix: string): Promise<void> {
  for (let page: ListObjectVersionsOutput | undefined; !page || page.IsTruncated; ) {
    const markers = { KeyMarker: page?.NextKeyMarker, VersionIdMarker: page?.NextVersionIdMarker };
    page = await client.send(new ListObjectVersionsCommand({ Bucket: BUCKET, Prefix, ...markers }));
  }
}

async function countFiles(api: Api, query = ''): Promise<number> {
  let count = 0;
  for (let cursor: string | undefined = ''; cursor !== undefined; ) {
    const { json } = await expectSuccess(api.get(`/v1/files?recursive=true&cursor=${cursor}${query}`));
    count += json.entries.filter(({ type }: { type: string }) => type === 'file').length;
    cursor = json.nextCursor;
  }
  return count;
}

/** Reads of the past beside those of the present, among 10,000 files of which 100 have changed since. */
export async function pastRows({ rig, report }: Bench): Promise<void> {
  const tree = makeTree(10_000);
  const { id, key } = await rig.tenantWith(tree);
  const client = new S3Client({ endpoint: rig.env.AWS_ENDPOINT_URL_S3, forcePathStyle: true });
  const timed = (work: () => Promise<unknown>) => () => rig.measure(work);
  await rig.withService(key, async ({ api }) => {
    const paths = pickScattered(tree, 99);
    const at = await changeFiles(api, paths, ALL_KINDS);
    const path = paths[ALL_KINDS.indexOf('overwritten')] as string;
    const diff = (diffs: boolean) => async () =>
      strictEqual((await api.get(`/v1/diff?since=${at}&diffs=${diffs}`)).json.files.length, paths.length);
    try {
      await addInTurns(report, 101, {
        'read now': timed(() => expectSuccess(api.read(path))),
        'read at a time': timed(async () =>
          deepStrictEqual((await api.get(`/v1/files/${path}?at=${at}`)).bytes, tree.get(path)),
        ),
      });
      await addInTurns(report, 7, {
        // As many files were made as were deleted.
        'list 10,000 files now': timed(async () => strictEqual(await countFiles(api), tree.size)),
        'list 10,000 files at a time': timed(async () => strictEqual(await countFiles(api, `&at=${at}`), tree.size)),
        'list their versions, bare SDK': timed(() => listBareVersions(client, `files/${id}/`)),
        'diff, names only': timed(diff(false)),
        diff: timed(diff(true)),
      });
    } finally {
      await toTheEnd(() => api.post('/v1/restore', { at }));
    }
  });
}
