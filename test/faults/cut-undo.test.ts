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
  'an undo cut at any write loses no content, and finishes when called again',
  { timeout: 300_000 },
  async () => {
    const made = await createBucket();

    /** The nth write lands unheard, and storage refuses all after it. Gives whether the undo got that far. */
    async function cutAt(write: number): Promise<boolean> {
      const files = filesIn(withPrefix(new S3ObjectStore(made), `run${write}/`));
      const turn = { changeSet: { id: 'turn' } };
      await files.write('from', 'moved text');
      await files.move('from', 'to', turn);
      await files.append('diary', 'same\n', turn);
      await files.append('diary', 'same\ntheirs\n');

      const proxy = await startS3Proxy(made.endpoint);
      let seen = 0;
      proxy.decide = ({ method }) => {
        if (seen >= write) return { kind: 'refuse', status: 403 };
        // A cut at a read would leave storage as the cut at the write before it does.
        if (method === 'GET' || method === 'HEAD') return undefined;
        return ++seen === write ? { kind: 'drop-answer' } : undefined;
      };
      const cut = new S3ObjectStore({ bucket: made.bucket, client: createS3Client({ endpoint: proxy.url }) });
      await (await filesIn(withPrefix(cut, `run${write}/`)).history())
        .undo('turn')
        .catch((error) => expect(['unavailable', 'outcome_unknown']).toContain(error.code));
      await proxy.close();
      await endLocks(withPrefix(new S3ObjectStore(made), `run${write}/`));

      const between = await treeOf(files);
      expect([between.get('from') ?? between.get('to'), between.get('diary')], `write ${write}`).toEqual([
        'moved text',
        expect.stringMatching(/^(same\n){1,2}theirs\n$/),
      ]);
      const history = files.history();
      const { id } = await history.undo('turn');
      expect(Object.fromEntries(await treeOf(files)), `write ${write}`).toEqual({
        from: 'moved text',
        diary: 'same\ntheirs\n',
      });
      await history.undo(id);
      expect(Object.fromEntries(await treeOf(files)), `write ${write}`).toEqual({
        to: 'moved text',
        diary: 'same\nsame\ntheirs\n',
      });
      return seen >= write;
    }

    let write = 1;
    while (write < 100 && (await cutAt(write))) write++;
    expect(write).toBeGreaterThan(5);
    expect(write).toBeLessThan(100);
  },
);
