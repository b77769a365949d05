import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { S3Client } from '@aws-sdk/client-s3';
import { randomId } from '../../../common/ids.js';
import { FileSystemAgentFileStore, S3AgentFileStore } from '../../../functions/library/stores.js';
import { ADMIN_KEY, type Answer, type Api } from '../../support/api.js';
import { call, say, startScriptedModel } from '../../support/scripted-model.js';
import type { Corpus } from '../corpus.js';
import { addInTurns, type Figure, Report, roundTrips, table } from '../report.js';
import { type Bench, BUCKET, type Rig, type Service } from '../rig.js';
import { bareBucket, bareFolder } from './bare-storage.js';
import { type Caller, connectCallers } from './callers.js';
import { documentFeatures } from './document-features.js';
import { draftFeatures } from './draft-features.js';
import type { Feature } from './feature.js';
import { fileFeatures } from './file-features.js';
import { type Inputs, MARK, makeInputs } from './inputs.js';
import { linkFeatures } from './link-features.js';
import { ASKS_FOR_TOOL, serviceFeatures } from './service-features.js';
import { tableFeatures } from './table-features.js';
import { toolFeatures } from './tool-features.js';

/** Each fills a tenant with the inputs, and gives the ways to reach its files without the service. */
const STORAGES = {
  MinIO: async (rig: Rig, { files }: Inputs) => {
    const { id } = await rig.tenantWith(files);
    await Promise.all(
      [`files/${id}/scratch/`, `state/${id}/`, `draft/${id}/`].map((prefix) => rig.direct.purgeAll(prefix)),
    );
    const client = new S3Client({ endpoint: rig.env.AWS_ENDPOINT_URL_S3, forcePathStyle: true });
    const library = new S3AgentFileStore({ bucket: BUCKET, prefix: `files/${id}`, client }).files;
    return { id, storage: undefined, bare: bareBucket(client, `files/${id}/`), library };
  },
  folder: async (rig: Rig, { files }: Inputs) => {
    const [storage, own] = [join(rig.folder, 'storage'), join(rig.folder, 'library')];
    const root = join(storage, 'files', 'bench');
    for (const [path, body] of files) {
      for (const file of [join(root, path), join(own, path)]) {
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, body);
      }
    }
    return { id: 'bench', storage, bare: bareFolder(root), library: new FileSystemAgentFileStore(own).files };
  },
};

function checkAnswer(name: string, answer: unknown, expected: string): void {
  const body = (answer as Partial<Answer>).bytes;
  const value = Buffer.isBuffer(body) ? body : answer;
  const isBytes = value instanceof Uint8Array || value instanceof ArrayBuffer;
  const bytes = isBytes ? Buffer.from(value as Uint8Array) : Buffer.from(JSON.stringify(value));
  if (!bytes.includes(expected) || bytes.subarray(0, 100).includes('"ok":false'))
    throw new Error(`${name} did not give "${expected}", but ${bytes.subarray(0, 500)}`);
}

interface Timing {
  callers: Record<string, Caller>;
  /** For a large feature. Any other gets three times as many. */
  rounds: number;
}

/** Takes the interfaces in turns, after one call through each that is not timed. */
async function timeFeature(rig: Rig, api: Api, title: string, feature: Feature, { callers, rounds }: Timing) {
  const works = Object.entries(callers).flatMap(([name, caller]) => {
    const ask = caller(feature);
    const work = async () => {
      const id = randomId(12);
      await feature.prepare?.(api, id);
      const { value, ...sample } = await rig.measure(async () => ask?.(id));
      checkAnswer(`${title}, ${name}`, value, feature.expected);
      return sample;
    };
    return ask ? [[`${title}, ${name}`, work] as const] : [];
  });
  for (const [, work] of works) await work();
  return addInTurns(new Report(), feature.isLarge ? rounds : 3 * rounds, Object.fromEntries(works));
}

/** Such as `31 ms, 1.2x, 1/2`: the time, that over the peer's, and the round trips and requests to S3. */
function formatCell(figure: Figure | undefined, peer: Figure | undefined): string {
  if (!figure) return '';
  const { ms, requests } = figure;
  const ratio = peer && `${(ms / peer.ms).toFixed(1)}x`;
  const trips = requests.length > 0 && `${roundTrips(requests)}/${requests.length}`;
  return [`${ms.toFixed(ms < 10 ? 1 : 0)} ms`, ratio, trips].filter(Boolean).join(', ');
}

/** Each feature through each interface. HTTP's peer is the bare storage, and every other interface's is HTTP. */
export async function interfaceRows({
  rig,
  report,
  corpus,
  only,
  rounds,
}: Bench & { corpus: Corpus; only: RegExp; rounds: number }) {
  const inputs = await makeInputs(corpus);
  const [model, command] = await Promise.all([startScriptedModel(), rig.bundle('afs', 'clients/cli/main.ts')]);
  model.otherwise = ({ last }) => {
    model.requests.length = 0;
    return last.includes(ASKS_FOR_TOOL) ? call('file_access_read', { fileName: 'small.txt' }) : say(MARK);
  };
  const timeStorage = async (place: keyof typeof STORAGES) => {
    const chosen = Object.entries({
      ...fileFeatures(inputs, rig.folder),
      ...toolFeatures(inputs),
      ...tableFeatures(),
      ...serviceFeatures(),
      ...draftFeatures(),
      ...documentFeatures(),
      ...linkFeatures(),
    }).filter(([feature]) => only.test(`${place}: ${feature}`));
    if (chosen.length === 0) return;
    const { id, storage, bare, library } = await STORAGES[place](rig, inputs);
    const timeAll = async ({ api: admin, url }: Service) => {
      await admin.post('/v1/tenants', { id });
      const api = await admin.issue(id);
      const { callers, close } = await connectCallers({ url, key: api.key as string, command, bare, library });
      const names = Object.keys(callers);
      const rows: string[][] = [];
      try {
        for (const [feature, ways] of chosen) {
          const title = `${place}: ${feature}`;
          await ways.setUp?.(api, library);
          const figures = await timeFeature(rig, api, title, ways, { callers, rounds });
          const figureOf = (name: string) => figures[`${title}, ${name}`];
          const peerOf = (name: string) => (name === 'bare' ? undefined : figureOf(name === 'HTTP' ? 'bare' : 'HTTP'));
          rows.push([feature, ...names.map((name) => formatCell(figureOf(name), peerOf(name)))]);
        }
      } finally {
        await close();
      }
      report.tables.push(table([`${place}: time, over the peer's, S3 round trips/requests`, ...names], rows));
    };
    await rig.withService(ADMIN_KEY, timeAll, { storage, env: model.env });
  };
  try {
    for (const place of ['MinIO', 'folder'] as const) await timeStorage(place);
  } finally {
    await model.close();
  }
}
