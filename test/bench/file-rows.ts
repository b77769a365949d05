import { strictEqual } from 'node:assert';
import { join } from 'node:path';
import { GetObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { buildBundle } from '../../infra/bundle.js';
import type { Answer } from '../support/api.js';
import { eventOf } from '../support/gateway.js';
import { Child } from './child.js';
import { type Report, repeat, roundTrips } from './report.js';
import { BUCKET, type Rig } from './rig.js';

const PATH = 'notes/today.md';
const TEXT = 'A line of notes that an agent keeps.\n'.repeat(240);

const openTenant = (rig: Rig) => rig.tenantWith(new Map([[PATH, Buffer.from(TEXT)]]));

/** Reads and writes of a 9 KB file, with a key that the process has seen. */
export async function fileRows({ rig, report }: { rig: Rig; report: Report }): Promise<void> {
  const { id, key } = await openTenant(rig);
  const client = new S3Client({ endpoint: rig.env.AWS_ENDPOINT_URL_S3, forcePathStyle: true });
  const bareRead = async () =>
    (await client.send(new GetObjectCommand({ Bucket: BUCKET, Key: `files/${id}/${PATH}` }))).Body?.transformToString();
  await rig.withService(key, async ({ api }) => {
    // They take turns, so that both meet the same noise.
    const pairs = await repeat(220, async () => ({
      bare: await rig.measure(async () => strictEqual(await bareRead(), TEXT)),
      ours: await rig.measure(async () => strictEqual((await api.read(PATH)).text, TEXT)),
    }));
    const [bare, ours] = [pairs.slice(20).map((pair) => pair.bare), pairs.slice(20).map((pair) => pair.ours)];
    const bareMs = report.add('read, bare SDK', bare).ms;
    const read = report.add('read', ours);
    report.hold('read: S3 requests', read.requests.length, 'at most', 1);
    report.hold("read: time over the bare SDK's", read.ms / bareMs, 'at most', 1.2);

    const fileName = 'scratch/log.md';
    const changes: Record<string, (round: number) => Promise<Answer>> = {
      'write a new file': (round) => api.write(`scratch/${round}.md`, TEXT),
      'write over a file': (round) => api.write(fileName, `${round}\n${TEXT}mark 0;`),
      append: () => api.tool('file_access_append', { fileName, content: 'More.\n' }),
      edit: (round) =>
        api.tool('file_access_replace', { fileName, oldString: `mark ${round};`, newString: `mark ${round + 1};` }),
    };
    await rig.direct.purgeAll(`files/${id}/scratch/`);
    for (const [name, change] of Object.entries(changes)) {
      const succeed = async (round: number) => {
        const { status, json, text } = await change(round);
        if (status >= 300 || json.ok === false) throw new Error(text);
      };
      const figure = report.add(name, await repeat(31, (round) => rig.measure(() => succeed(round))));
      if (name === 'write a new file') report.hold(`${name}: round trips`, roundTrips(figure.requests), 'at most', 3);
      // The third is a check that only a server other than AWS gets.
      else report.hold(`${name}: S3 requests`, figure.requests.length, 'at most', 3);
    }
    report.add('list a directory', await repeat(31, () => rig.measure(() => api.get('/v1/files?directory=scratch'))));
  });
}

/** From the import of a bundle to the end of its first answer, in a new process each time. */
export async function coldStartRows({ rig, report }: { rig: Rig; report: Report }): Promise<void> {
  const { id, key } = await openTenant(rig);
  const event = await eventOf(`/v1/files/${PATH}`, { headers: { authorization: `Bearer ${key}` } });
  const start = async (entry: string) => {
    const child = new Child('cold-start-host.mjs', [entry], { ...rig.env, BUCKET, PREFIX: `files/${id}/` });
    try {
      await child.greeting;
      const sample = await rig.measure(() => child.ask<{ output: string; peakMib: number }>(event));
      if (!sample.value.output.endsWith(TEXT)) throw new Error(`${entry} answered: ${sample.value.output}`);
      return { ...sample, peakMib: sample.value.peakMib };
    } finally {
      await child.stop();
    }
  };
  const bareEntry = await rig.bundle('bare', 'test/bench/bare-lambda.ts');
  await buildBundle(join(rig.folder, 'lambda'));
  const ourEntry = join(rig.folder, 'lambda', 'lambda.mjs');
  const pairs = await repeat(101, async () => ({ bare: await start(bareEntry), ours: await start(ourEntry) }));
  const bare = report.add(
    'cold start, only Hono and the S3 client',
    pairs.map((pair) => pair.bare),
  );
  const ours = report.add(
    'cold start',
    pairs.map((pair) => pair.ours),
  );
  report.hold('cold start: time over the bare bundle', ours.ms / bare.ms, 'at most', 1.5);
}
