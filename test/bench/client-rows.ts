import { ok, strictEqual } from 'node:assert';
import { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { Client } from '../../clients/typescript/index.js';
import { sleep } from '../../common/deadline.js';
import { asOnAws } from './as-on-aws.js';
import { addInTurns, type Sample } from './report.js';
import { type Bench, BUCKET } from './rig.js';

const TEXT = 'A line of notes that an agent keeps.\n'.repeat(240);
const LINE = 'More.\n';
const ROUNDS = 41;
const PEER = 'one bare PUT';
/** A change set notes how a write ended after the answer. This gives it the time, so that it counts in its own row. */
const LATE_MS = 60;

const BARS: Record<string, number> = {
  overwrite: 3.7,
  append: 3.7,
  'overwrite in a change set': 4.8,
  'append in a change set': 4.8,
  'overwrite as the first write of a change set': 4.8,
  'new file': 4.8,
  'new file in a change set': 4.8,
};

/** Writes of a 9 KB file through the TypeScript client, each to a file of its own, against the bare SDK's PUT. */
export async function clientRows({ rig, report }: Bench): Promise<void> {
  const { id, key } = await rig.tenantWith(new Map([['client.md', Buffer.from(TEXT)]]));
  const s3 = new S3Client({ endpoint: rig.env.AWS_ENDPOINT_URL_S3, forcePathStyle: true });
  const bundle = await rig.bundle('as-on-aws', 'test/bench/service-entry.ts', [asOnAws]);
  for (const [where, variant] of Object.entries({ 'on MinIO': {}, 'as on AWS': { bundle } })) {
    const directory = crypto.randomUUID();
    const timeRows = async (url: string) => {
      const client = new Client({ url, key });
      const inSet = client.with({ changeSet: directory });
      const read = async (path: string) =>
        (await rig.direct.get(`files/${id}/${path}`).then((file) => file && Buffer.from(file.body).toString())) ?? null;
      const row =
        (change: (path: string) => Promise<unknown>, before: string | null, after: string | null) =>
        async (): Promise<Sample> => {
          const path = `${directory}/${crypto.randomUUID()}.md`;
          if (before) await rig.put(`files/${id}/${path}`, Buffer.from(before));
          const sample = await rig.measure(async () => {
            const started = performance.now();
            await change(path);
            const ms = performance.now() - started;
            await sleep(LATE_MS);
            return { ms };
          });
          strictEqual(await read(path), after);
          return sample;
        };
      const write = (writer: Client) => (path: string) => writer.files.write(path, TEXT + LINE);
      const append = (writer: Client) => async (fileName: string) =>
        ok((await writer.tools.call('file_access_append', { fileName, content: LINE })).ok);
      const put = (path: string) =>
        s3.send(new PutObjectCommand({ Bucket: BUCKET, Key: `files/${id}/${path}`, Body: TEXT + LINE }));
      const rows = {
        [PEER]: row(put, TEXT, TEXT + LINE),
        overwrite: row(write(client), TEXT, TEXT + LINE),
        append: row(append(client), TEXT, TEXT + LINE),
        'overwrite in a change set': row(write(inSet), TEXT, TEXT + LINE),
        'append in a change set': row(append(inSet), TEXT, TEXT + LINE),
        'overwrite as the first write of a change set': row(
          (path) => write(client.with({ changeSet: crypto.randomUUID() }))(path),
          TEXT,
          TEXT + LINE,
        ),
        'new file': row(write(client), null, TEXT + LINE),
        'new file in a change set': row(write(inSet), null, TEXT + LINE),
        delete: row((path) => client.files.delete(path), TEXT, null),
        move: row((path) => client.files.move(path, `${path}.moved`), TEXT, null),
      };
      const nameOf = (name: string) => `client, ${where}: ${name}`;
      const named = Object.fromEntries(Object.entries(rows).map(([name, work]) => [nameOf(name), work]));
      const figures = await addInTurns(report, ROUNDS, named);
      for (const [name, bar] of Object.entries(BARS))
        report.hold(
          `${nameOf(name)}, over ${PEER}`,
          figures[nameOf(name)].ms / figures[nameOf(PEER)].ms,
          'at most',
          bar,
        );
    };
    await rig.withService(key, ({ url }) => timeRows(url), variant);
  }
}
