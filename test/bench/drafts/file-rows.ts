import { ok, strictEqual } from 'node:assert';
import { inDraft } from '../../drafts/support.js';
import { ADMIN_KEY, type Api } from '../../support/api.js';
import { expectSuccess } from '../changed-tree.js';
import { addInTurns, dataRequests, roundTrips } from '../report.js';
import type { Bench } from '../rig.js';
import { EDITED, type Site, TEXT, withDirectory } from './site.js';

/** A draft's first write, among few files and among many. Each round begins another draft. */
export async function beginRows({ rig, report }: Bench, sites: Site[]): Promise<void> {
  const paths = { 'a new file': 'd0/new.md', 'an overwrite': 'd0/f0.md' };
  await rig.withService(ADMIN_KEY, async ({ api }) => {
    for (const [kind, path] of Object.entries(paths)) {
      const begin = async ({ key }: Site, round: number) => {
        const draft = inDraft(api.as(key), `begun-${round}`);
        const sample = await rig.measure(() => expectSuccess(draft.write(path, EDITED)));
        strictEqual((await draft.read(path)).text, EDITED);
        ok((await api.as(key).read(path)).text !== EDITED);
        return sample;
      };
      // The process reads each key's record now, before anything is counted.
      for (const site of sites) await begin(site, -1);
      const works = sites.map((site) => [`begin a draft with ${kind} among ${site.size}`, begin.bind(undefined, site)]);
      const [few, many] = Object.values(await addInTurns<string>(report, 31, Object.fromEntries(works)));
      report.hold(`${many.name}: S3 requests`, dataRequests(many).length, 'at most', dataRequests(few).length);
      report.hold(`${many.name}: time over that among ${sites[0].size}`, many.ms / few.ms, 'at most', 1.2);
      for (const { id } of sites) await rig.direct.purgeAll(`draft/${id}/`);
    }
  });
}

const READS = {
  GET: async (api: Api, path: string) => (await api.read(path)).text,
  'the read tool': async (api: Api, path: string) =>
    (await api.tool('file_access_read', { fileName: path })).json.result.content,
};

/** A read of a file that the draft has changed, and of one that shows through. */
export async function readRows({ rig, report }: Bench, site: Site): Promise<void> {
  await withDirectory(rig, site, ['changed.md', 'unchanged.md'], (_, [changed, unchanged]) =>
    rig.withService(site.key, async ({ api }) => {
      const draft = inDraft(api, 'read');
      await expectSuccess(draft.write(changed, EDITED));
      for (const [way, read] of Object.entries(READS)) {
        const timed = (caller: Api, path: string, text: string) => () =>
          rig.measure(async () => strictEqual(await read(caller, path), text));
        const [, ...drafted] = Object.values(
          await addInTurns(report, 31, {
            [`read by ${way}, in no draft`]: timed(api, changed, TEXT),
            [`read by ${way} in a draft, a changed file`]: timed(draft, changed, EDITED),
            [`read by ${way} in a draft, an unchanged file`]: timed(draft, unchanged, TEXT),
          }),
        );
        for (const figure of drafted)
          report.hold(`${figure.name}: round trips`, roundTrips(dataRequests(figure)), 'at most', 1);
      }
    }),
  );
}
