import { strictEqual } from 'node:assert';
import pMap from 'p-map';
import { inDraft, move } from '../../drafts/support.js';
import { ADMIN_KEY, type Api } from '../../support/api.js';
import { asOnAws } from '../as-on-aws.js';
import { expectSuccess } from '../changed-tree.js';
import { toTheEnd } from '../job-rows.js';
import { dataRequests } from '../report.js';
import type { Bench } from '../rig.js';
import { EDITED, HOTFIX, type Site, TEXT, withDirectory } from './site.js';

const CHANGES = 50;

/** Changes one file, and gives what its paths must hold after the merge. */
type Change = (draft: Api, path: string, real: Api) => Promise<Record<string, string | null>>;

const KINDS: Record<string, Change> = {
  edits: (draft, path) => expectSuccess(draft.write(path, EDITED)).then(() => ({ [path]: EDITED })),
  'new files': (draft, path) => expectSuccess(draft.write(`${path}.new`, TEXT)).then(() => ({ [`${path}.new`]: TEXT })),
  deletes: (draft, path) => expectSuccess(draft.remove(path)).then(() => ({ [path]: null })),
  moves: (draft, path) => move(draft, path, `${path}.new`).then(() => ({ [path]: null, [`${path}.new`]: TEXT })),
  'files by line': async (draft, path, real) => {
    await expectSuccess(draft.write(path, EDITED));
    await expectSuccess(real.write(path, TEXT + HOTFIX));
    return { [path]: EDITED + HOTFIX };
  },
};

/** With one file in each directory, no two share a check of a name or a note, which is the costliest case. */
function timeMerge({ rig }: Bench, site: Site, api: Api, changes: Change[], count: number, perDirectory = 1) {
  const names = Array.from({ length: count }, (_, at) => `d${Math.floor(at / perDirectory)}/file-${at}.md`);
  return withDirectory(rig, site, names, async (directory, paths) => {
    const id = directory.replace('/', '-');
    const change = (path: string, at: number) => changes[at % changes.length](inDraft(api, id), path, api);
    const expected = (await pMap(paths, change, { concurrency: 8 })).flatMap((it) => Object.entries(it));
    const sample = await rig.measure(() => toTheEnd(() => api.post(`/v1/drafts/${id}/merge`, {})));
    const check = async ([path, text]: [string, string | null]) => {
      const read = await api.read(path);
      strictEqual(read.status === 404 ? null : read.text, text);
    };
    await pMap(expected, check, { concurrency: 16 });
    strictEqual((await api.get(`/v1/drafts/${id}`)).status, 404);
    return sample;
  });
}

/** The S3 requests of a merge, for each kind of change, among few other files and among many. */
export async function mergeRows(bench: Bench & { only: RegExp }, sites: Site[]): Promise<void> {
  const { rig, report, only } = bench;
  const bundle = await rig.bundle('as-on-aws', 'test/bench/service-entry.ts', [asOnAws]);
  const cases = [...Object.entries(KINDS).map(([kind, it]) => [kind, [it]]), ['mixed changes', Object.values(KINDS)]];
  for (const [where, variant] of Object.entries({ 'on MinIO': {}, 'as on AWS': { bundle } })) {
    if (!only.test(`merge ${where}`)) continue;
    const timeAll = async (admin: Api) => {
      // What every merge costs, however small. It comes first, so that it also loads the routes.
      for (const isCounted of [false, true]) {
        const sample = await timeMerge(bench, sites[0], admin.as(sites[0].key), [KINDS.edits], 1);
        if (isCounted) report.add(`merge 1 edit, ${where}`, [sample]);
      }
      for (const [kind, changes] of cases as [string, Change[]][]) {
        for (const [site, perDirectory] of [...sites.map((it) => [it, 1]), [sites[0], 10]] as [Site, number][]) {
          const name = `merge ${CHANGES} ${kind}, ${perDirectory} a directory, among ${site.size}, ${where}`;
          const sample = await timeMerge(bench, site, admin.as(site.key), changes, CHANGES, perDirectory);
          const { length } = dataRequests(report.add(name, [sample]));
          // A moved file counts once, though two paths change.
          report.hold(`${name}: S3 requests a changed file`, length / CHANGES, 'at most', 8);
        }
      }
    };
    await rig.withService(ADMIN_KEY, ({ api }) => timeAll(api), variant);
  }
}
