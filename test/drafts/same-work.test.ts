import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Api, filePath } from '../support/api.js';
import { backends } from '../support/backends.js';
import { SEED } from '../support/random.js';
import { cases, type Step, work } from './random-work.js';
import { describeTree, listPages, openTwins, type Twins } from './twins.js';

const RUNS = { memory: 7, disk: 1, s3: 1 };
const STEPS = 24;
const PLACES = [
  ['at the top', undefined],
  ['under a root', 'users/=/ann'],
];

async function addFirst({ direct, real }: Twins, { kind, file, directory, text }) {
  for (const api of [direct, real]) {
    if (kind === 'directory') await api.post('/v1/directories', { path: directory });
    else await api.call('PUT', `${filePath(file)}?executable=${kind === 'executable'}`, text);
  }
}

async function describePast(api: Api, { file }: Step) {
  const { versions } = (await api.get(filePath(file).replace('files', 'versions'))).json;
  return {
    deleted: await listPages(api, { deleted: 'true', recursive: 'true' }),
    versions: versions?.map(({ path, size, deleted, changeSet }) => [path, size, deleted, changeSet]).sort(),
  };
}

async function compare(twins: Twins, steps: Step[], hasPlainFiles: boolean) {
  const { direct, real, draft } = twins;
  const workers = [draft, direct].map((api) => ({ api, versions: [] }));
  let before = { tree: await describeTree(real), versions: await twins.readRealVersions() };
  const merges: { id: string; files: object }[] = [];
  let hasMerged = false;
  /** Work that came to nothing leaves no version when it is merged. The steps before this one cannot be taken back. */
  let forgotten = 0;
  const merge = async (index: number) => {
    hasMerged = true;
    expect(await twins.readRealVersions()).toEqual(before.versions);
    const entries = (await twins.listDraftObjects()).filter((key) => /\/entries\/.*(?<!===)\/=\/[^/]+$/.test(key));
    const { status, json, text } = await real.post('/v1/drafts/d/merge', {});
    if (status !== 404) expect(status, text).toBe(200);
    const changed = json.files?.filter(({ action }) => action !== 'keep') ?? [];
    if (changed.length > 0) merges.unshift({ id: json.id, files: before.tree.files });
    if (changed.length < entries.length) forgotten = index;
    before = { tree: await describeTree(real), versions: await twins.readRealVersions() };
    expect(before.tree).toEqual(await describeTree(direct));
    expect(await twins.listDraftObjects()).toEqual([]);
  };

  for (const [index, step] of steps.entries()) {
    if (forgotten > 0 && (step.kind === 'undelete' || (step.kind === 'undo' && index - step.back <= forgotten)))
      continue;
    if (step.kind === 'merge') await merge(index);
    else expect(await work(workers[0], step, index), `step ${index}`).toEqual(await work(workers[1], step, index));
    expect(await describeTree(draft), `after step ${index}`).toEqual(await describeTree(direct));
    // A merge adds versions of its own, so the two histories are equal only until then.
    if (!hasMerged) expect(await describePast(draft, step), `step ${index}`).toEqual(await describePast(direct, step));
  }
  await merge(steps.length);
  for (const { id, files } of merges) {
    // Directories are in no change set, so one that was made on purpose keeps a file from getting its name back.
    await twins.removeMarkersAt(Object.keys(files));
    // With no id, a file cannot be told from a later one with its name and bytes, so an older undo may need force.
    const undone = await real.post(`/v1/changes/${id}/undo`, { force: hasPlainFiles && id !== merges[0].id });
    expect(undone.status, undone.text).toBe(200);
    expect((await describeTree(real)).files).toEqual(files);
  }
}

describe.each(backends)('on $name', ({ name, open }) => {
  // A root lies above the store, so it does the same over every back end.
  it.each(PLACES.slice(0, name === 'memory' ? 2 : 1))(
    'work in a draft %s and its merge give what the same work gives directly',
    async (_, root) => {
      const property = fc.asyncProperty(cases(name !== 's3', STEPS), async ({ start, steps }) => {
        const twins = await openTwins({ store: await open(), root });
        const plain = start.filter(({ kind }) => kind === 'plain');
        const isFree = (path: string) => !plain.some(({ file }) => file.startsWith(`${path}/`));
        for (const { file, text } of plain) if (isFree(file)) await twins.putPlain(file, text);
        for (const first of start) if (first.kind !== 'plain') await addFirst(twins, first);
        await compare(twins, steps, plain.length > 0);
      });
      const numRuns = RUNS[name] * Number(process.env.AFS_TEST_EXAMPLES ?? 1);
      await fc.assert(property, { seed: SEED + (root ? 1 : 0), numRuns });
    },
  );
});
