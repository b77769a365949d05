import { deepStrictEqual } from 'node:assert';
import type { SearchAnswer } from '../../common/contract/search.js';
import { Child } from './child.js';
import { type Corpus, expectedLines, tenCopiesOf } from './corpus.js';
import { installPeers, PEER_ENV } from './peers.js';
import { type Figure, type Report, repeat, type Sample } from './report.js';
import { BUCKET, type Rig, type Service } from './rig.js';

export interface Bench {
  rig: Rig;
  report: Report;
  corpus: Corpus;
  /** What every tool searches for. It is plain text, since one rival takes no pattern. */
  word: string;
  /** How many times to run each search that takes seconds. */
  rounds: number;
}

const RIVALS = { mastra: '@mastra/s3', deepagents: 'deepagents-s3-backend', plain: 'list, then GET 50 at a time' };

/** Patterns that the blocks' filters help less, or not at all. */
const HARDER = ['\\w+@\\w+\\.com', 'todo|fixme', '\\d{4}-\\d\\d-\\d\\d', '^[^a-z]{150,}$'];

export const agree = (who: string, found: string[], expected: string[]) =>
  deepStrictEqual(found.toSorted(), expected.toSorted(), `The lines that ${who} found are not those in the corpus.`);

/** Searches through the HTTP API. Without `expected`, the answer may be partial. */
export async function timeSearch(rig: Rig, service: Service, pattern: string, expected?: string[]) {
  const { value, ...sample } = await rig.measure(() => service.api.post('/v1/search', { pattern }));
  if (value.status !== 200) throw new Error(value.text);
  const { results, complete, stopped } = value.json as SearchAnswer;
  if (expected) {
    if (!complete) throw new Error(`The search for ${pattern} was not complete. ${stopped?.message ?? ''}`);
    const lines = results.flatMap((it) => it.matchingLines.map(({ lineNumber }) => `${it.fileName}:${lineNumber}`));
    agree('Agent File Store', lines, expected);
  }
  return { ...sample, stopped, peakMib: await service.peakMib() };
}

async function timeRival({ rig, corpus, word }: Bench, name: string, tenant: string): Promise<Sample> {
  const child = new Child('rival.mjs', [name, installPeers()], { ...rig.env, ...PEER_ENV });
  try {
    await child.greeting;
    const query = { bucket: BUCKET, prefix: `files/${tenant}/`, word };
    const { value, ...sample } = await rig.measure(() => child.ask<{ lines: string[]; peakMib: number }>(query));
    // Its search is case-sensitive.
    agree(name, value.lines, expectedLines(corpus, new RegExp(word, name === 'deepagents' ? '' : 'i')));
    return { ...sample, peakMib: value.peakMib };
  } finally {
    await child.stop();
  }
}

/** A search from a new process with packs stored, and the same search again in a process that has made it. */
async function newAndWarm({ rig, report, word }: Bench, corpus: Corpus, key: string, label = '') {
  const expected = expectedLines(corpus, new RegExp(word, 'i'));
  const once = (service: Service) => timeSearch(rig, service, word, expected);
  await rig.withService(key, async (service) => {
    for (let round = 1; round <= 20; round++) {
      const sample = await timeSearch(rig, service, word);
      if (sample.requests.some(({ method }) => method === 'PUT'))
        report.add(`${label}packing, search ${round}`, [sample]);
      if (sample.stopped?.reason !== 'deadline') break;
    }
  });
  const cold = report.add(`${label}new process, packs stored`, await repeat(5, () => rig.withService(key, once)));
  const samples = await rig.withService(key, (service) => repeat(10, () => once(service)));
  return { cold, warm: report.add(`${label}warm`, samples.slice(1)) };
}

/** Each round, another tool adds a matching line to ten files that lie evenly through the corpus. */
async function afterChanges({ rig, report, corpus, word }: Bench, { id, key }: { id: string; key: string }) {
  const paths = [...corpus.keys()];
  const changed = new Map(corpus);
  const change = async (round: number, service: Service) => {
    for (let tenth = 0; tenth < 10; tenth++) {
      const path = paths[(Math.floor((tenth * paths.length) / 10) + round) % paths.length] as string;
      changed.set(path, Buffer.from(`// ${word}\n${changed.get(path)}`));
      await rig.put(`files/${id}/${path}`, changed.get(path) as Buffer);
    }
    return timeSearch(rig, service, word, expectedLines(changed, new RegExp(word, 'i')));
  };
  return rig.withService(key, async (service) => {
    await timeSearch(rig, service, word);
    try {
      return report.add('warm, after 10 files changed', await repeat(5, (round) => change(round, service)));
    } finally {
      for (const [path, body] of corpus) if (changed.get(path) !== body) await rig.put(`files/${id}/${path}`, body);
      await timeSearch(rig, service, word);
    }
  });
}

export async function searchRows(bench: Bench): Promise<void> {
  const { rig, report, corpus, word, rounds } = bench;
  const tenant = await rig.tenantWith(corpus);
  const rivals: Figure[] = [];
  for (const [name, title] of Object.entries(RIVALS)) {
    rivals.push(report.add(title, await repeat(rounds, () => timeRival(bench, name, tenant.id))));
  }
  const [mastra, deepagents, plain] = rivals.map((rival) => rival.ms) as [number, number, number];
  const firsts = await repeat(rounds, async () => {
    await rig.direct.purgeAll(`cache/${tenant.id}/`);
    const expected = expectedLines(corpus, new RegExp(word, 'i'));
    return rig.withService(tenant.key, (service) => timeSearch(rig, service, word, expected));
  });
  const first = report.add('first search, no packs', firsts);
  const { cold, warm } = await newAndWarm(bench, corpus, tenant.key);
  const changed = await afterChanges(bench, tenant);

  const fastest = Math.min(mastra, deepagents, plain);
  report.hold('new process: times as fast as the fastest other', fastest / cold.ms, 'at least', 15);
  report.hold('new process: S3 requests', cold.requests.length, 'at most', 25);
  report.hold('warm: times as fast', fastest / warm.ms, 'at least', 30);
  report.hold('after 10 files changed: times as fast', fastest / changed.ms, 'at least', 10);
  report.hold('first search: time over that of list and GET', first.ms / plain, 'at most', 1.7);
}

export async function patternRows({ rig, report, corpus, word }: Bench): Promise<void> {
  const { id, key } = await rig.tenantWith(corpus);
  const list = async () => {
    let after: string | undefined;
    do after = (await rig.direct.list({ prefix: `files/${id}/`, after })).next;
    while (after !== undefined);
  };
  report.add('the listing alone, page by page, no delay', await repeat(5, () => rig.measure(list)));
  await rig.withService(key, async (service) => {
    await timeSearch(rig, service, word);
    for (const pattern of [word, ...HARDER]) {
      const expected = expectedLines(corpus, new RegExp(pattern, 'i'));
      const samples = await repeat(5, () => timeSearch(rig, service, pattern, expected));
      report.add(`warm, \`${pattern.replaceAll('|', '\\|')}\`, ${expected.length} lines`, samples);
    }
  });
}

/** Ten copies of the corpus, against one. */
export async function scaleRows(bench: Bench): Promise<void> {
  const { rig, report, corpus } = bench;
  const large = tenCopiesOf(corpus);
  const [few, many] = [await rig.tenantWith(corpus), await rig.tenantWith(large)];
  const one = await newAndWarm(bench, corpus, few.key, `${corpus.size} files: `);
  const start = report.figures.length;
  const ten = await newAndWarm(bench, large, many.key, `${large.size} files: `);
  report.hold('ten times the files, new process: times as long', ten.cold.ms / one.cold.ms, 'at most', 12);
  report.hold('ten times the files, warm: times as long', ten.warm.ms / one.warm.ms, 'at most', 12);
  const peak = Math.max(...report.figures.slice(start).map((figure) => figure.peakMib ?? 0));
  report.hold('ten times the files: peak MiB', peak, 'at most', 768);
}
