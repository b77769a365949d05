import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { s3Presigner } from '../../functions/aws/s3-presigner.js';
import { readConfig } from '../../functions/config.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { ADMIN_KEY } from '../support/api.js';
import { bundleMetafile } from '../support/builds.js';
import { openService } from '../support/service.js';

const anyone = (await openService()).admin.as(undefined);

it('is one page of under 120 KB gzipped, which a browser need not fetch twice', async () => {
  const plain = await anyone.get('/console');
  const packed = await anyone.get('/console', { 'accept-encoding': 'gzip, br' });
  expect(gunzipSync(packed.bytes).toString()).toBe(plain.text);
  expect(packed.bytes.length).toBeLessThan(120_000);
  expect((await anyone.get('/console', { 'if-none-match': plain.headers.get('etag') ?? '' })).status).toBe(304);
});

it('allows only its own script and style, and no other host', async () => {
  const policy = (await anyone.get('/console')).headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'sha256-[^' ]+'; style-src 'sha256-[^' ]+';/);
  expect(policy).not.toMatch(/unsafe|https?:|\*/);
});

it('styles no class in two style sheets, where one view would change another', () => {
  const folder = 'clients/console/styles';
  const classes = readdirSync(folder).flatMap((name) => [
    ...new Set(readFileSync(`${folder}/${name}`, 'utf8').match(/^\.[\w-]+(?= \{)/gm)),
  ]);
  expect(classes).toContain('.card');
  expect(classes.filter((name, at) => classes.indexOf(name) !== at)).toEqual([]);
});

it("lies in its route's own chunk of the bundle, without esbuild", async () => {
  const { inputs, outputs } = await bundleMetafile();
  const holders = Object.values(outputs).filter((output) => 'functions/http/console-assets.ts' in output.inputs);
  expect(holders.map(({ entryPoint }) => entryPoint)).toEqual(['functions/http/routes/console.ts']);
  expect(Object.keys(inputs).filter((input) => input.includes('node_modules/esbuild'))).toEqual([]);
});

// Signing a URL sends nothing.
it.each([
  ['files', 'eu-west-1'],
  ['files', 'us-east-1'],
  ['my.files', 'us-east-2'],
  ['files', 'cn-north-1'],
])('may connect to where the SDK signs URLs for the bucket %s in %s', async (bucket, region) => {
  const client = createS3Client({ region, forcePathStyle: false, ignoreConfiguredEndpointUrls: true });
  const url = await s3Presigner(client, bucket, '').get({ key: 'a' }, 60);
  const env = { AFS_STORAGE: `s3://${bucket}/prefix`, AWS_REGION: region, AFS_ADMIN_KEY: ADMIN_KEY };
  expect(readConfig(env).storageOrigins).toEqual([new URL(url).origin]);
});
