import { deepStrictEqual, strictEqual } from 'node:assert';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { ADMIN_KEY } from '../support/api.js';
import { asOnAws } from './as-on-aws.js';
import { ALL_KINDS, type ChangeKind, changeFiles, makeTree, pickScattered } from './changed-tree.js';
import type { Corpus } from './corpus.js';
import { toTheEnd } from './job-rows.js';
import { addInTurns, type Sample, type SeenRequest } from './report.js';
import type { Bench, Rig, Variant } from './rig.js';

/** A tenant that holds a tree, and the rounds of changes that it has had. */
interface Site extends Variant {
  id: string;
  key: string;
  tree: Corpus;
  rounds: number;
}

async function openOnBucket(rig: Rig, count: number): Promise<Site> {
  const tree = makeTree(count);
  return { ...(await rig.tenantWith(tree)), tree, rounds: 0 };
}

async function openOnFolder(rig: Rig, count: number): Promise<Site> {
  const [id, tree, storage] = ['bench', makeTree(count), join(rig.folder, `store-${count}`)];
  const { key } = await rig.withService(ADMIN_KEY, ({ api }) => api.tenant(id), { storage });
  for (const [path, body] of tree) {
    const file = join(storage, 'files', id, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, body);
  }
  return { id, key: key as string, tree, storage, rounds: 0 };
}

/** Changes one file in 100, times the restore in a new process, and checks those files. */
async function timeRestore(rig: Rig, site: Site, kinds: ChangeKind[], variant: Variant = site): Promise<Sample> {
  const { key, tree } = site;
  const paths = pickScattered(tree, site.rounds++);
  const at = await rig.withService(key, ({ api }) => changeFiles(api, paths, kinds), site);
  return rig.withService(
    key,
    async ({ api, peakMib }) => {
      // The check of the key, and the loading of the routes, are no part of the restore.
      await api.get('/v1/changes?limit=1');
      const { ms, requests } = await rig.measure(() => toTheEnd(() => api.post('/v1/restore', { at })));
      const sample = { ms, requests, peakMib: await peakMib() };
      const check = async (path: string) => {
        deepStrictEqual((await api.read(path)).bytes, tree.get(path));
        strictEqual((await api.read(`${path}.new`)).status, 404);
      };
      await pMap(paths, check, { concurrency: 16 });
      return sample;
    },
    variant,
  );
}

/** The requests of the scan, which list the versions of all a tenant's files. Each pass begins with no marker. */
function describeScan(requests: SeenRequest[], { id }: Site) {
  const queries = requests.map(({ url }) => new URLSearchParams(url.split('?')[1]));
  const pages = queries.filter((query) => query.has('versions') && query.get('prefix') === `files/${id}/`);
  return { pages: pages.length, passes: pages.filter((query) => !query.has('key-marker')).length };
}

/** The S3 requests that it takes to restore 100 changed files among 10,000. */
export async function restoreRows({ rig, report }: Bench): Promise<void> {
  const site = await openOnBucket(rig, 10_000);
  const bundle = await rig.bundle('as-on-aws', 'test/bench/service-entry.ts', [asOnAws]);
  for (const kinds of [ALL_KINDS, ...ALL_KINDS.map((kind) => [kind])]) {
    for (const [where, variant] of Object.entries({ 'on MinIO': {}, 'as on AWS': { bundle } })) {
      const name = `restore 100 ${kinds.length > 1 ? 'mixed' : kinds[0]} files among 10,000, ${where}`;
      const { requests } = report.add(name, [await timeRestore(rig, site, kinds, variant)]);
      const { pages, passes } = describeScan(requests, site);
      report.hold(`${name}: passes over the versions`, passes, 'at most', 1);
      report.hold(`${name}: other S3 requests a file`, (requests.length - pages) / 100, 'at most', 5);
    }
  }
}

/** A restore among ten times the files, of which ten times as many have changed. */
export async function restoreScaleRows({ rig, report, rounds }: Bench & { rounds: number }): Promise<void> {
  for (const [where, open] of Object.entries({ 'on MinIO': openOnBucket, 'on a folder': openOnFolder })) {
    const works: Record<string, () => Promise<Sample>> = {};
    for (const count of [1000, 10_000, 100_000]) {
      const site = await open(rig, count);
      works[`restore among ${count.toLocaleString('en')} files, ${where}`] = () => timeRestore(rig, site, ALL_KINDS);
    }
    const figures = Object.values(await addInTurns(report, rounds, works));
    for (const [at, { name, ms, peakMib }] of figures.entries()) {
      report.hold(`${name}: peak MiB`, Math.round(peakMib as number), 'at most', 512);
      const smaller = figures[at - 1];
      if (smaller) report.hold(`${name}: time over that of a tenth`, ms / smaller.ms, 'at most', 12);
    }
  }
}
