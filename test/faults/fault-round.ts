import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { ignoring } from '../../common/errors.js';
import type { Files } from '../../functions/file-api/files.js';
import { allVersions } from '../../functions/storage/listing.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { filesIn } from '../support/backends.js';
import { createBucket } from '../support/minio.js';
import { seededRandom } from '../support/random.js';
import { type Fault, type ProxiedRequest, startS3Proxy } from '../support/s3-proxy.js';
import { Setbacks } from './setbacks.js';

export interface RoundReport {
  acknowledged: number;
  refused: number;
  outcomeUnknown: number;
  rivalWrites: number;
  requests: number;
  faults: Record<string, number>;
  /** Each write that is missing, doubled, or was applied though refused. */
  violations: string[];
  /** Each write that failed although it had retries and time left. */
  gaveUpEarly: string[];
}

const TIMEOUT_MS = 400;
const WORKERS = 8;
/** Operations share two hot files for this many in a row, which bounds the files' versions. */
const BATCH = 50;

const ANY_REQUEST_FAULTS = ['500', '503', 'reset', 'cut-body', 'drop-answer', 'fail-after'];
/** The first puts of files meet these in turn, so that no run leaves one out. */
export const FAULTS = [...ANY_REQUEST_FAULTS, 'stall', 'stall-answer', '409', 'late'];

/** As another process would have it: with no queue in common with this one. */
const apart = (store: ObjectStore, name: string): ObjectStore => ({ ...withPrefix(store, 'files/t/'), location: name });

/** Runs writes through a proxy that fails one request in five, while rivals write, then counts each write's effect. */
export async function runFaultRound(endpoint: string, count: number, seed: number): Promise<RoundReport> {
  const random = seededRandom(seed);
  const pick = <T>(...choices: T[]): T => choices[Math.floor(random() * choices.length)] as T;
  const { bucket, client } = await createBucket({ endpoint });
  const proxy = await startS3Proxy(endpoint);
  const root = new S3ObjectStore({ bucket, client });
  const direct = apart(root, 'rival');
  const rival = filesIn(root, { store: direct });
  const proxied = createS3Client({ endpoint: proxy.url });
  const setbacks = new Setbacks(proxied);
  const faulty = new S3ObjectStore({ bucket, client: proxied, timeoutMs: TIMEOUT_MS });
  const report: RoundReport = {
    acknowledged: 0,
    refused: 0,
    outcomeUnknown: 0,
    rivalWrites: 0,
    requests: 0,
    faults: {},
    violations: [],
    gaveUpEarly: [],
  };
  const checks: { name: string; outcome: string; times(): Promise<number> }[] = [];
  const rivalsAtWork = new Set<Promise<unknown>>();

  const finalTexts = new Map<string, Promise<string | null>>();
  const lineCount = (path: string, token: string) => async () => {
    finalTexts.set(path, finalTexts.get(path) ?? rival.readText(path));
    return ((await finalTexts.get(path)) ?? '').split('\n').filter((line) => line === token).length;
  };
  /** How many versions hold just this text; with `null`, how many are delete markers. */
  const versionCount = (path: string, text: string | null) => async () => {
    let times = 0;
    for await (const { versionId, deleted, size } of allVersions(direct, path)) {
      if (text === null ? deleted : size === text.length && (await rival.readText(path, { versionId })) === text)
        times++;
    }
    return times;
  };

  /** Mostly one write; sometimes more than an object's trail holds, or one by a tool that keeps no trail. */
  const interfere = async (path: string) => {
    for (let left = random() < 0.03 ? 34 : 1; left > 0; left--) {
      const token = `rival-${report.rivalWrites++}`;
      const current = random() < 0.2 ? await direct.get(path) : null;
      const write = current
        ? direct.put(path, Buffer.concat([current.body, Buffer.from(`${token}\n`)]), {
            kind: 'update',
            etag: current.etag,
          })
        : rival.append(path, `${token}\n`);
      if ((await write.catch(ignoring())) && path.startsWith('hot/'))
        checks.push({ name: token, outcome: 'ok', times: lineCount(path, token) });
    }
  };

  const due = [...FAULTS];
  proxy.decide = async (request: ProxiedRequest): Promise<Fault | undefined> => {
    const { method, url } = request;
    const writes = method === 'PUT' || method === 'DELETE';
    const path = /\/files\/t\/((?:hot|own)\/[^?]+)/.exec(url)?.[1];
    const planned = path && method === 'PUT' ? due.shift() : undefined;
    if (!planned && random() > 0.2) return undefined;
    setbacks.note(request);
    const landed = async () => {
      if (!path || !writes || (!planned && random() < 0.4)) return;
      const work = interfere(path);
      rivalsAtWork.add(work);
      await work;
    };
    const kinds = [...ANY_REQUEST_FAULTS, 'drop-answer', pick('stall', 'stall-answer')];
    // MinIO ignores If-Match on a delete, so only puts are made to arrive late.
    const kind = planned ?? pick(...kinds, ...(writes ? ['409'] : []), ...(method === 'PUT' ? ['late'] : []));
    report.faults[kind] = (report.faults[kind] ?? 0) + 1;
    if (kind === 'late') return sleep(TIMEOUT_MS + random() * 100, undefined);
    return Number(kind) ? { kind: 'refuse', status: Number(kind) } : ({ kind, landed } as Fault);
  };

  const operate = async (index: number) => {
    const files: Files = filesIn(faulty, { store: apart(faulty, `worker-${index}`) });
    const token = `op-${index}`;
    const [hot, own] = [`hot/${Math.floor(index / BATCH)}-${pick('a', 'b')}`, `own/${index % 50}/${index}`];
    const kind = pick('append', 'append', 'edit', 'create', 'overwrite', 'delete', 'move');
    const options = random() < 0.3 ? { operation: storedOperation(withPrefix(faulty, 'state/t/'), token) } : {};
    if (['overwrite', 'delete', 'move'].includes(kind)) await rival.write(own, 'seed\n');
    const [write, times] = {
      append: [() => files.append(hot, `${token}\n`, options), lineCount(hot, token)],
      edit: [() => files.edit(hot, (text) => `${token}\n${text}`, { ...options, initial: '' }), lineCount(hot, token)],
      create: [() => files.write(own, token, { ...options, overwrite: false }), versionCount(own, token)],
      overwrite: [() => files.write(own, token, options), versionCount(own, token)],
      delete: [() => files.delete(own, options), versionCount(own, null)],
      move: [
        () => files.move(own, `moved/${index % 50}/${index}`, options),
        versionCount(`moved/${index % 50}/${index}`, 'seed\n'),
      ],
    }[kind as 'append'] as [() => Promise<unknown>, () => Promise<number>];
    const attempt = setbacks.watch(token, write);
    const outcome = await attempt.result.then(
      (result) => (result === false ? 'not_found' : 'ok'),
      (error) => error.code ?? Promise.reject(error),
    );
    report[outcome === 'ok' ? 'acknowledged' : outcome === 'outcome_unknown' ? 'outcomeUnknown' : 'refused']++;
    if (outcome !== 'ok' && !attempt.mayGiveUp()) report.gaveUpEarly.push(`${kind} ${token}: ${outcome}`);
    checks.push({ name: `${kind} ${token}`, outcome, times });
  };

  try {
    await pMap(
      Array.from({ length: count }, (_, index) => index),
      operate,
      { concurrency: WORKERS },
    );
    await sleep(TIMEOUT_MS * 2);
    await Promise.all(rivalsAtWork);
    await pMap(
      checks,
      async ({ name, outcome, times }) => {
        const found = await times();
        const allowed = outcome === 'ok' ? [1] : outcome === 'outcome_unknown' ? [0, 1] : [0];
        if (!allowed.includes(found)) report.violations.push(`${name}: ${outcome}, but applied ${found} times`);
      },
      { concurrency: 8 },
    );
    return { ...report, requests: proxy.requests.length };
  } finally {
    await proxy.close();
  }
}
