import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import { discardLists } from '../../functions/drafts/discard.js';
import { lastDiscards } from '../../functions/layers/draft/last-discard.js';
import { nameDraft, tagOfRoot } from '../../functions/layers/draft/layout.js';
import { findNotesAbout } from '../../functions/layers/draft/merge-notes.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { restoreBucket } from '../promises/store/copies.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { openService } from '../support/service.js';
import { actionsOf, inDraft } from './support.js';

const MERGED = 'ONE\ntwo\nthree\nfour\nFIVE\n';

/**
 * A bucket with entries and merge notes of format 1, and a merge's plan of format 5. The draft `d` has each kind of
 * entry, and was written to during a merge. The merge of `stopped` has written one of two files. `hers` is a root's.
 */
async function openSample() {
  const bucket = await createBucket();
  await restoreBucket(JSON.parse(readFileSync('test/fixtures/records/drafts-format-1.json', 'utf8')), bucket);
  const store = new S3ObjectStore(bucket);
  return { store, real: await (await openService({ store })).admin.issue('t') };
}

it("reads a discard's list of format 1", () => {
  const sample = readFileSync('test/fixtures/records/discard-list-format-1.json');
  expect(discardLists.decode(sample)).toEqual({ versions: ['3f1c9a0b7d52e864'] });
});

it('reads the time of a discard of format 1', () => {
  const sample = readFileSync('test/fixtures/records/last-discard-format-1.json');
  expect(lastDiscards.decode(sample)).toEqual({ at: 1798890000000 });
});

describe.skipIf(!minioUrl)('stored drafts of format 1', () => {
  it('are listed, read, reviewed and merged', async () => {
    const { real } = await openSample();
    const { drafts } = (await real.get('/v1/drafts')).json;
    expect(drafts.map(({ id, root }) => root ?? id).sort()).toEqual(['d', 'stopped', 'users/ann']);
    const paths = ['=/moved', 'edited', 'log', 'merged', 's1', 's2', 'sized', 'users/ann/f'];
    expect(await inDraft(real, 'd').paths()).toEqual(paths);
    expect((await real.get('/v1/drafts/d')).json.files).toMatchObject([
      { path: '=/moved', from: 'old/moved' },
      { path: 'deleted', kind: 'deleted' },
      { path: 'edited', diff: expect.stringContaining('-one\n+ONE') },
      { path: 'log', diff: expect.stringContaining(' merged\n+late') },
      { path: 'sized', kind: 'created' },
    ]);
    expect((await real.post('/v1/drafts/d/merge', {})).status).toBe(200);
    expect([await real.paths(), (await real.read('edited')).text]).toEqual([paths, MERGED]);
    expect((await real.get('/v1/files')).json.entries).toContainEqual({ path: 'empty', type: 'directory', size: 0 });
  });

  it('finish a merge that had stopped', async () => {
    const { real } = await openSample();
    expect(actionsOf(await real.post('/v1/drafts/stopped/merge', {}))).toEqual({ s1: 'write', s2: 'merge' });
    expect([(await real.read('s2')).text, (await real.get('/v1/drafts/stopped')).status]).toEqual([MERGED, 404]);
  });

  it('are found by their notes once they are merged', async () => {
    const { files: store, state } = tenantStores((await openSample()).store, 't');
    const notes = await findNotesAbout({ store, state, policy: Policy.OPEN }, ['merged'], {});
    expect(notes).toMatchObject([{ folder: nameDraft('d', tagOfRoot()).folder }]);
  });
});
