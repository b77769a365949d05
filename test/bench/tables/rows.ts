import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomId } from '../../../common/ids.js';
import type { Api } from '../../support/api.js';
import { repeat, type Sample, table } from '../report.js';
import type { Bench } from '../rig.js';
import { makeSales, QUESTION } from './sales.js';

const CASES = [
  { format: 'csv', rowCount: 50_000 },
  { format: 'csv', rowCount: 100_000 },
  { format: 'csv', rowCount: 1_000_000 },
  { format: 'xlsx', rowCount: 50_000 },
] as const;

type Case = (typeof CASES)[number];
type TableBench = Bench & { rounds: number; python?: string };

async function ask(api: Api, fileName: string, sql?: string) {
  const { json, text } = await api.tool('file_access_query', { tables: [{ name: 'sales', fileName }], sql });
  if (!json.ok) throw new Error(text);
  return json;
}

/** Times a first query in a new process, first queries of other copies with a warm engine, and a second query of each. */
async function timeCase({ rig, report, rounds, python }: TableBench, { format, rowCount }: Case) {
  const title = `${rowCount.toLocaleString('en')} rows of ${format.toUpperCase()}`;
  const { bytes, expected } = await makeSales(rowCount, format);
  const { id, key } = await rig.tenantWith(new Map());
  const upload = async () => {
    const fileName = `${randomId(6)}.${format}`;
    await rig.put(`files/${id}/${fileName}`, bytes);
    return fileName;
  };
  const figures = await rig.withService(key, async ({ api, peakMib }) => {
    const time = (fileName: string): Promise<Sample> =>
      rig.measure(async () => deepStrictEqual((await ask(api, fileName, QUESTION)).result.rows, expected));
    const coldName = await upload();
    const coldSample = await time(coldName);
    await time(coldName);
    const cold = report.add(`${title}: first query of a process`, [{ ...coldSample, peakMib: await peakMib() }]);
    const pairs = await repeat(rounds, async () => {
      const fileName = await upload();
      return { first: { ...(await time(fileName)), peakMib: await peakMib() }, second: await time(fileName) };
    });
    const firsts = pairs.map((pair) => pair.first);
    const seconds = pairs.map((pair) => pair.second);
    const first = report.add(`${title}: first query of a file, in a warm process`, firsts);
    const second = report.add(`${title}: second query`, seconds);
    const downloads = seconds
      .flatMap(({ requests }) => requests)
      .filter((it) => it.method === 'GET' && it.url.includes('/files/'));
    report.hold(`${title}: downloads for a second query`, downloads.length, 'at most', 0);
    report.hold(`${title}: a second query's time over the first's, warm`, second.ms / first.ms, 'at most', 0.1);
    if (rowCount === 50_000) {
      const texts = [await ask(api, coldName), await ask(api, coldName, QUESTION)].map(({ text }) => text);
      report.hold(`${title}: characters of the two calls`, texts.join('').length + QUESTION.length, 'at most', 3000);
    }
    return { cold, first, second };
  });
  for (const kind of ['files', 'cache']) await rig.direct.purgeAll(`${kind}/${id}/`);
  const peer = python ? timePandas(python, join(rig.folder, `sales.${format}`), bytes, expected) : undefined;
  return { title, megabytes: bytes.length / 1e6, ...figures, peer };
}

function timePandas(python: string, path: string, bytes: Buffer, expected: unknown): { ms: number; peakMib: number } {
  writeFileSync(path, bytes);
  const { rows, ...figures } = JSON.parse(
    execFileSync(python, [join(import.meta.dirname, 'peer.py'), path]).toString(),
  );
  deepStrictEqual(rows, expected);
  return figures;
}

/** "Revenue by region last quarter", through the tool. pandas reads a local file, and the service reads the bucket. */
export async function tableRows(bench: TableBench): Promise<void> {
  const { report } = bench;
  const results = await repeat(CASES.length, (index) => timeCase(bench, CASES[index] as Case));
  const [, tenth, million] = results;
  if (!tenth || !million) return;
  report.hold('a million rows: peak MiB of a new process', million.cold.peakMib ?? 0, 'at most', 768);
  report.hold('ten times the rows: times as long, new process', million.cold.ms / tenth.cold.ms, 'at most', 12);
  report.hold('ten times the rows: times as long, warm', million.first.ms / tenth.first.ms, 'at most', 12);
  const head = ['', 'MB', 'New process, ms', 'Warm, ms', 'Second, ms', 'Peak MiB', 'pandas, ms', 'pandas, MiB'];
  const rows = results.map(({ title, megabytes, cold, first, second, peer }) => [
    title,
    ...[megabytes, cold.ms, first.ms, second.ms, cold.peakMib, peer?.ms, peer?.peakMib].map(
      (it) => it?.toFixed(0) ?? '',
    ),
  ]);
  report.tables.push(table(head, rows));
}
