import { deepStrictEqual, ok, strictEqual } from 'node:assert';
import { inDraft } from '../../drafts/support.js';
import type { Api } from '../../support/api.js';
import { expectSuccess } from '../changed-tree.js';
import { toTheEnd } from '../job-rows.js';
import { addInTurns, table } from '../report.js';
import type { Bench } from '../rig.js';
import { EDITED, listFiles, type Site, TEXT, withDirectory, writeAll } from './site.js';

/** Reads a review, or a change set, through all its pages. Each file must have its diff. */
async function readDiffs(api: Api, path: string, count: number): Promise<void> {
  const diffs: string[] = [];
  for (let cursor: string | undefined = ''; cursor !== undefined; ) {
    const { json } = await expectSuccess(api.get(cursor ? `${path}&cursor=${cursor}` : path));
    diffs.push(...json.files.map(({ diff }: { diff: string }) => diff));
    cursor = json.nextCursor;
  }
  strictEqual(diffs.filter((diff) => diff.includes("+An agent's first line.")).length, count);
}

const copy = (api: Api, from: string, to: string, headers?: Record<string, string>) =>
  toTheEnd(() => api.post('/v1/copy', { from, to, overwrite: true }, headers));

type Step = (name: string, work: () => Promise<unknown>) => Promise<void>;
/** One way to get some edits into a directory. It does each of its steps through `step`, which times it. */
type Way = (api: Api, work: { directory: string; edited: string[]; step: Step }) => Promise<void>;

/** One answer has room for no more diffs of a change set. */
const CHANGE_SET = '/v1/changes/work?limit=250';
const inSet = { 'x-change-set': 'work' };

const WAYS: Record<string, Way> = {
  directly: async (api, { edited, step }) => {
    await step('write', () => writeAll(api, edited, EDITED, inSet));
    await step('review', () => readDiffs(api, CHANGE_SET, edited.length));
  },
  'in a draft': async (api, { edited, step }) => {
    await step('write', () => writeAll(inDraft(api, 'work'), edited, EDITED, inSet));
    await step('review', () => readDiffs(api, '/v1/drafts/work?limit=1000', edited.length));
    await step('merge', () => toTheEnd(() => api.post('/v1/drafts/work/merge', {})));
  },
  'in a copy': async (api, { directory, edited, step }) => {
    const copies = edited.map((path) => path.replace(directory, `${directory}-copy`));
    await step('begin', () => copy(api, directory, `${directory}-copy`));
    await step('write', () => writeAll(api, copies, EDITED, inSet));
    await step('review', () => readDiffs(api, CHANGE_SET, edited.length));
    await step('merge', () => copy(api, `${directory}-copy`, directory, { 'x-change-set': 'copy-back' }));
  },
};

const STEPS = ['begin', 'write', 'review', 'merge'];

interface Work {
  /** How many files the directory holds, and how many of those are edited. */
  files: number;
  edits: number;
}

const nameFiles = (count: number) => Array.from({ length: count }, (_, at) => `d${Math.floor(at / 20)}/f${at}.md`);
const pickEdited = (paths: string[], { files, edits }: Work) => paths.filter((_, at) => at % (files / edits) === 0);
const describe = ({ files, edits }: Work) =>
  `${edits.toLocaleString('en')} edits among ${files.toLocaleString('en')} files`;

/** The same edits made directly, in a draft, and in a copy of the directory that is then copied back. */
export async function wayRows({ rig, report }: Bench, site: Site, work: Work, ways = Object.keys(WAYS)): Promise<void> {
  const rows: string[][] = [];
  for (const way of ways) {
    const cells = new Map<string, { ms: number; requests: number }>();
    const step: Step = async (name, run) => {
      const { ms, requests } = report.add(`${describe(work)} ${way}: ${name}`, [await rig.measure(run)]);
      cells.set(name, { ms, requests: requests.length });
    };
    await withDirectory(rig, site, nameFiles(work.files), (directory, paths) =>
      rig.withService(site.key, async ({ api }) => {
        // The check of the key, and the loading of the routes, are no part of the work.
        for (const path of ['/v1/drafts', '/v1/changes', `/v1/files/${paths[0]}`]) await api.get(path);
        const edited = pickEdited(paths, work);
        await WAYS[way](api, { directory, edited, step });
        for (const path of [edited[0], edited.at(-1) as string]) strictEqual((await api.read(path)).text, EDITED);
      }),
    );
    const sum = (key: 'ms' | 'requests') => [...cells.values()].reduce((all, cell) => all + cell[key], 0);
    const shown = [...STEPS.map((name) => cells.get(name)), { ms: sum('ms'), requests: sum('requests') }];
    rows.push([way, ...shown.map((cell) => (cell ? `${cell.ms.toFixed(0)} ms, ${cell.requests}` : ''))]);
  }
  report.tables.push(table([`${describe(work)}: time, S3 requests`, ...STEPS, 'all'], rows));
}

/** Single calls in a draft that holds the edits already, beside the same calls in none. */
export async function callRows({ rig, report }: Bench, site: Site, work: Work, rounds: number): Promise<void> {
  await withDirectory(rig, site, nameFiles(work.files), (directory, paths) =>
    rig.withService(site.key, async ({ api }) => {
      const draft = inDraft(api, 'calls');
      const edited = pickEdited(paths, work);
      await writeAll(draft, edited, EDITED);
      const calls: Record<string, (caller: Api, round: number) => Promise<unknown>> = {
        'list all': async (caller) => deepStrictEqual(await listFiles(caller, directory), paths.toSorted()),
        'list the top': async (caller) =>
          strictEqual((await caller.get(`/v1/files?directory=${directory}`)).json.entries.length, work.files / 20),
        'list one directory': async (caller) => strictEqual((await listFiles(caller, `${directory}/d0`)).length, 20),
        'overwrite an edited file': (caller, round) => expectSuccess(caller.write(edited[0], TEXT + round)),
        'overwrite another file': (caller, round) => expectSuccess(caller.write(paths[round * 2 + 1], TEXT + round)),
        'write a new file': (caller, round) =>
          expectSuccess(caller.write(`${directory}/d0/${caller === api ? 'real' : 'draft'}-${round}.md`, TEXT)),
      };
      ok(!edited.includes(paths[1]), 'The files with odd numbers must be left for the overwrites.');
      for (const [name, call] of Object.entries(calls)) {
        await addInTurns(report, rounds, {
          [`${name}, in no draft`]: (round: number) => rig.measure(() => call(api, round)),
          [`${name}, in a draft of ${describe(work)}`]: (round: number) => rig.measure(() => call(draft, round)),
        });
      }
    }),
  );
}
