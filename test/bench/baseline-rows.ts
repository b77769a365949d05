import { resolve } from 'node:path';
import { namesIn } from '../jobs/job-setup.js';
import type { Answer, Api } from '../support/api.js';
import { expectSuccess } from './changed-tree.js';
import { toTheEnd, withTenant } from './job-rows.js';
import { addInTurns } from './report.js';
import type { Bench } from './rig.js';

type Work = (api: Api, directory: string, round: number) => Promise<Answer>;

const TEXT = 'A line of notes that an agent keeps.\n'.repeat(240);

const WRITES: Record<string, Work> = {
  'write a new file': (api, directory, round) => api.write(`${directory}/${round}.md`, TEXT),
  'write over a file': (api, directory, round) => api.write(`${directory}/${round}.md`, `${round}\n${TEXT}`),
  'write over a file, with a key': (api, directory, round) =>
    api.write(`${directory}/${round}.md`, TEXT, { 'idempotency-key': crypto.randomUUID() }),
  'write over a file, in a change set': (api, directory, round) =>
    api.write(`${directory}/${round}.md`, `${TEXT}${round}\n`, { 'x-change-set': directory }),
  append: (api, directory, round) =>
    api.tool('file_access_append', { fileName: `${directory}/${round}.md`, content: 'More.\n' }),
};

const moveFile: Work = (api, directory, round) =>
  api.post('/v1/move', { from: `${directory}/${round}.md`, to: `${directory}/${round}.txt` });

const moveDirectory: Work = (api, directory, round) =>
  toTheEnd(() => api.post('/v1/move', { from: `${directory}-${round}`, to: `${directory}-${round + 1}` }));

/** Writes and moves, in turns with those of another checkout. Without `--baseline` there are no rows. */
export async function baselineRows(bench: Bench & { baseline?: string; rounds: number }): Promise<void> {
  const { rig, report, baseline, rounds } = bench;
  if (baseline === undefined) return;
  const bundle = await rig.bundle('baseline', resolve(baseline, 'test/bench/service-entry.ts'));
  const paths = ['ours-0', 'theirs-0'].flatMap((directory) => namesIn(directory, 1000));
  const files = paths.map((path): [string, Buffer] => [path, Buffer.from(path.repeat(50))]);

  const compareAll = async (ours: Api, theirs: Api) => {
    const compare = (name: string, times: number, work: Work) =>
      addInTurns(report, times, {
        [name]: (round: number) => rig.measure(() => expectSuccess(work(ours, 'ours', round))),
        [`${name}, baseline`]: (round: number) => rig.measure(() => expectSuccess(work(theirs, 'theirs', round))),
      });
    for (const [name, work] of Object.entries(WRITES)) {
      const [now, before] = Object.values(await compare(name, 31, work));
      report.hold(`${name}: S3 requests`, now.requests.length, 'at most', before.requests.length);
    }
    await compare('move a file', 31, moveFile);
    await compare('move a directory of 1,000 files', rounds, moveDirectory);
  };
  await withTenant(bench, files, (key) =>
    rig.withService(key, (ours) => rig.withService(key, (theirs) => compareAll(ours.api, theirs.api), { bundle })),
  );
}
