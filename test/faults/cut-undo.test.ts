import pMap from 'p-map';
import { expect, it } from 'vitest';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { endLocks } from '../jobs/job-setup.js';
import { filesIn } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { treeOf } from '../support/operations.js';
import { startS3Proxy } from '../support/s3-proxy.js';

it.skipIf(!minioUrl)(
  'an undo cut at any request loses no content, and finishes when called again',
  { timeout: 300_000 },
  async () => {
    const made = await createBucket();

    /** The nth request lands unheard, and storage refuses all after it. Gives whether the undo got that far. */
    async function cutAt(request: number): Promise<boolean> {
      const files = filesIn(withPrefix(new S3ObjectStore(made), `run${request}/`));
      const turn = { changeSet: { id: 'turn' } };
      await files.write('from', 'moved text');
      await files.move('from', 'to', turn);
      await files.append('diary', 'same\n', turn);
      await files.append('diary', 'same\ntheirs\n');

      const proxy = await startS3Proxy(made.endpoint);
      let seen = 0;
      proxy.decide = () =>
        ++seen < request ? undefined : seen === request ? { kind: 'drop-answer' } : { kind: 'refuse', status: 403 };
      const cut = new S3ObjectStore({ bucket: made.bucket, client: createS3Client({ endpoint: proxy.url }) });
      await (await filesIn(withPrefix(cut, `run${request}/`)).history())
        .undo('turn')
        .catch((error) => expect(['unavailable', 'outcome_unknown']).toContain(error.code));
      await proxy.close();
      await endLocks(withPrefix(new S3ObjectStore(made), `run${request}/`));

      const between = await treeOf(files);
      expect([between.get('from') ?? between.get('to'), between.get('diary')], `request ${request}`).toEqual([
        'moved text',
        expect.stringMatching(/^(same\n){1,2}theirs\n$/),
      ]);
      const history = files.history();
      const { id } = await history.undo('turn');
      expect(Object.fromEntries(await treeOf(files)), `request ${request}`).toEqual({
        from: 'moved text',
        diary: 'same\ntheirs\n',
      });
      await history.undo(id);
      expect(Object.fromEntries(await treeOf(files)), `request ${request}`).toEqual({
        to: 'moved text',
        diary: 'same\nsame\ntheirs\n',
      });
      return seen >= request;
    }

    let request = 1;
    while ((await pMap([0, 1, 2, 3], (offset) => cutAt(request + offset))).every(Boolean) && request < 200)
      request += 4;
    expect(request).toBeGreaterThan(20);
    expect(request).toBeLessThan(200);
  },
);
