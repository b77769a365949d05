import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { carryOut, type Report } from '../../clients/cli/sync/carry-out.js';
import { Ledger } from '../../clients/cli/sync/ledger.js';
import type { Pairing } from '../../clients/cli/sync/plan.js';
import { planPull } from '../../clients/cli/sync/pull.js';
import { planPush } from '../../clients/cli/sync/push.js';
import type { Trash } from '../../clients/cli/sync/trash.js';
import type { Client } from '../../clients/typescript/index.js';
import { scratchFolder } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { spawnServer } from '../support/service.js';

export function folderOf(files: Record<string, string | Buffer>): string {
  const folder = scratchFolder();
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const namesIn = (folder: string): string[] =>
  fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();

export const treeOf = (folder: string) =>
  namesIn(folder).map((path) => {
    const file = join(folder, path);
    return [path, fs.statSync(file).isFile() && createHash('sha1').update(fs.readFileSync(file)).digest('hex')];
  });

async function overMinio(): Promise<Record<string, string>> {
  const server = await spawnServer((await createBucket()).env);
  onTestFinished(() => server.stop());
  return { AFS_URL: server.url, AFS_KEY: (await server.admin.tenant('pusher')).key ?? '' };
}

/** For `test.each`. `open` gives the variables that aim the command at such a service. */
export const storages = [
  { name: 'a folder', open: async (): Promise<Record<string, string>> => ({}) },
  ...(minioUrl ? [{ name: 'MinIO', open: overMinio }] : []),
];

/* These run a push or a pull in this process, for a test that must step in while it runs. */

export function pairingOf(client: Client, folder: string, directory = ''): Pairing {
  const ledger = new Ledger(join(scratchFolder(), 'none'));
  return { client, folder, directory, ledger, excluded: () => undefined, dryRun: false, force: false };
}

export const push = async (pairing: Pairing): Promise<Report> => carryOut(pairing.client, await planPush(pairing), 8);

export const pull = async (pairing: Pairing, trash?: Trash): Promise<Report> =>
  carryOut(pairing.client, await planPull(pairing, trash), 8);

/**
 * The same pairing, whose client first tells `before` the path of each request. That may answer in the service's place.
 */
export function watched(pairing: Pairing, before: (path: string, init?: RequestInit) => unknown): Pairing {
  const send: typeof fetch = async (url, init) => {
    const answer = await before(new URL(String(url)).pathname, init);
    return answer instanceof Response ? answer : fetch(url, init);
  };
  return { ...pairing, client: pairing.client.with({ fetch: send, retries: 0 }) };
}
