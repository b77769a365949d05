import { resolve } from 'node:path';
import pMap from 'p-map';
import { namesIn } from '../jobs/job-setup.js';
import { ADMIN_KEY, type Answer, type Api } from '../support/api.js';
import { expectSuccess } from './changed-tree.js';
import { toTheEnd } from './job-rows.js';
import { addInTurns } from './report.js';
import type { Bench, Rig, Service, Variant } from './rig.js';

type Work = (api: Api, round: number) => Promise<Answer>;

const TEXT = 'A line of notes that an agent keeps.\n'.repeat(240);

const WRITES: Record<string, Work> = {
  'write a new file': (api, round) => api.write(`notes/${round}.md`, TEXT),
  'write over a file': (api, round) => api.write(`notes/${round}.md`, `${round}\n${TEXT}`),
  'write over a file, with a key': (api, round) =>
    api.write(`notes/${round}.md`, TEXT, { 'idempotency-key': crypto.randomUUID() }),
  'write over a file, in a change set': (api, round) =>
    api.write(`notes/${round}.md`, `${TEXT}${round}\n`, { 'x-change-set': 'run' }),
  append: (api, round) => api.tool('file_access_append', { fileName: `notes/${round}.md`, content: 'More.\n' }),
};

const moveFile: Work = (api, round) => api.post('/v1/move', { from: `notes/${round}.md`, to: `notes/${round}.txt` });

const moveDirectory: Work = (api, round) =>
  toTheEnd(() => api.post('/v1/move', { from: `tree-${round}`, to: `tree-${round + 1}` }));

/**
 * Gives a caller of a new tenant with 1,000 files in `tree-0`. Each side makes its own, since their records may differ.
 */
function withOwnTenant(rig: Rig, variant: Variant, use: (api: Api) => Promise<void>): Promise<void> {
  const run = async ({ api: admin }: Service) => {
    const id = `baseline-${Date.now()}`;
    const api = await admin.tenant(id);
    const put = (path: string) => rig.put(`files/${id}/${path}`, Buffer.from(path.repeat(50)));
    try {
      await pMap(namesIn('tree-0', 1000), put, { concurrency: 16 });
      await use(api);
    } finally {
      for (const kind of ['files', 'state']) await rig.direct.purgeAll(`${kind}/${id}/`);
    }
  };
  return rig.withService(ADMIN_KEY, run, variant);
}

/** Writes and moves, in turns with those of another checkout. Without `--baseline` there are no rows. */
export async function baselineRows(bench: Bench & { baseline?: string; rounds: number }): Promise<void> {
  const { rig, report, baseline, rounds } = bench;
  if (baseline === undefined) return;
  const bundle = await rig.bundle('baseline', resolve(baseline, 'test/bench/service-entry.ts'));
  const compareAll = async (ours: Api, theirs: Api) => {
    const compare = (name: string, times: number, work: Work) =>
      addInTurns(report, times, {
        [name]: (round: number) => rig.measure(() => expectSuccess(work(ours, round))),
        [`${name}, baseline`]: (round: number) => rig.measure(() => expectSuccess(work(theirs, round))),
      });
    for (const [name, work] of Object.entries(WRITES)) {
      const [now, before] = Object.values(await compare(name, 31, work));
      report.hold(`${name}: S3 requests`, now.requests.length, 'at most', before.requests.length);
    }
    await compare('move a file', 31, moveFile);
    await compare('move a directory of 1,000 files', rounds, moveDirectory);
  };
  await withOwnTenant(rig, {}, (ours) => withOwnTenant(rig, { bundle }, (theirs) => compareAll(ours, theirs)));
}
