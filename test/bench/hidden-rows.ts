import { strictEqual } from 'node:assert';
import { ADMIN_KEY, type Api } from '../support/api.js';
import { makeTree } from './changed-tree.js';
import { addInTurns } from './report.js';
import type { Bench } from './rig.js';

/**
 * Keys that may read 100 files among 10,000 others, beside one that names their directory. Also a miss beside a hit.
 */
export async function hiddenRows({ rig, report }: Bench): Promise<void> {
  const shown = [...makeTree(100)].map(([path, body]) => [`notes/${path}`, body] as const);
  const hidden = [...makeTree(10_000)].map(([path, body]) => [`archive/${path}`, body] as const);
  const { id, key } = await rig.tenantWith(new Map([...hidden, ...shown]));
  await rig.withService(key, async ({ api }) => {
    const admin = api.as(ADMIN_KEY);
    const [reader, denied] = [
      await admin.issue(id, { read: ['notes/**'] }),
      await admin.issue(id, { deny: ['archive'] }),
    ];
    const list = (caller: Api, directory: string) => () =>
      rig.measure(async () => {
        const { json } = await caller.get(`/v1/files?recursive=true&directory=${directory}`);
        strictEqual(json.entries.length, shown.length);
      });
    const lists = await addInTurns(report, 15, {
      'list a directory of 100 files by its name': list(api, 'notes'),
      'list all, with a key that may read only that': list(reader, ''),
      'list all, with a key that is denied the 10,000 others': list(denied, ''),
    });
    const { requests } = lists['list all, with a key that may read only that'];
    report.hold('a key that may read one directory: S3 requests to list all', requests.length, 'at most', 1);

    const read =
      (path: string, status: number, headers = {}) =>
      () =>
        rig.measure(async () => strictEqual((await api.read(path, headers)).status, status));
    const reads = await addInTurns(report, 15, {
      'read a file that is there': read('notes/d0/f1.md', 200),
      'read a missing file': read('notes/d0/f1.txt', 404),
      'read a missing file, explained': read('notes/d0/f1.txt', 404, { 'x-explain-missing': 'true' }),
    });
    report.hold('a missing file: S3 requests', reads['read a missing file'].requests.length, 'at most', 1);
  });
}
