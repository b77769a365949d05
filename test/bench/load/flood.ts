import { sleep } from '../../../common/deadline.js';
import { startRateTable } from '../../support/dynamo.js';
import { createBucket } from '../../support/minio.js';
import { startS3Proxy } from '../../support/s3-proxy.js';
import { isolatedLambda } from './isolated-lambda.js';

const [LIMIT, FACTOR, PROCESSES, MINUTES] = [120, 10, 3, 2];

/** True if a tenant that sends ten times its limit gets within 10% of the limit, and a refusal reads no file. */
export async function flood(endpoint: string): Promise<boolean> {
  const { env } = await createBucket({ endpoint });
  const [table, proxy] = await Promise.all([startRateTable(), startS3Proxy(endpoint)]);
  const start = () => isolatedLambda({ ...env, ...table.env }, proxy.url);
  const first = await start();
  const lambdas = [first, ...(await Promise.all(Array.from({ length: PROCESSES - 1 }, start)))];
  const { key: warming } = await first.admin.tenant('warming', { requestsPerMinute: LIMIT });
  for (const { admin } of lambdas) await admin.as(warming).read('a.txt');
  // If loading made the table seem slow, the processes must have gone back to it before the flood.
  await sleep(5000);
  const owner = await first.admin.tenant('flooding');
  await owner.write('a.txt', 'text');
  await first.admin.call('PATCH', '/v1/tenants/flooding', { settings: { requestsPerMinute: LIMIT } });

  const statuses: Record<number, number> = {};
  const planned = LIMIT * FACTOR * MINUTES;
  const [started, seen, counted] = [performance.now(), proxy.requests.length, table.requests()];
  const end = started + MINUTES * 60_000;
  let sent = 0;
  // A process takes one request at a time, as on Lambda. Each request has its own time, so a late one is caught up on.
  const send = async ({ admin }: typeof first) => {
    while (sent < planned && performance.now() < end) {
      await sleep(started + (sent++ * (end - started)) / planned - performance.now());
      const { status } = await admin.as(owner.key).read('a.txt');
      statuses[status] = (statuses[status] ?? 0) + 1;
    }
  };
  await Promise.all(lambdas.map(send));
  const seconds = (performance.now() - started) / 1000;
  const uncounted = lambdas.flatMap((lambda) => lambda.output().match(/requests not counted/g) ?? []).length;
  await Promise.all([...lambdas.map((lambda) => lambda.stop()), proxy.close(), table.stop()]);

  const urls = proxy.requests.slice(seen).map(({ url }) => url);
  const reads = urls.filter((url) => url.includes('/files/')).length;
  const passed = statuses[200] ?? 0;
  const ratio = passed / (LIMIT * MINUTES);
  console.log(
    `\nA limit of ${LIMIT} a minute, and ${sent} reads in ${seconds.toFixed(0)} s over ${PROCESSES} processes`,
  );
  console.log(`  answers by status: ${JSON.stringify(statuses)}; ${ratio.toFixed(2)}x the limit got through`);
  console.log(
    `  S3 and STS: ${reads} reads of the file, and ${urls.length - reads} calls for keys, tenants and sessions`,
  );
  console.log(`  DynamoDB: ${table.requests() - counted} requests; ${uncounted} times it did not answer in time`);
  return (
    Math.abs(ratio - 1) <= 0.1 && reads === passed && passed + (statuses[429] ?? 0) === sent && sent >= 0.95 * planned
  );
}
