import { expect } from 'vitest';
import { collect } from '../../common/collect.js';
import type { AppParts } from '../../functions/app.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { Api, type Send } from '../support/api.js';
import { openService } from '../support/service.js';
import { inDraft } from './support.js';

interface Setup extends AppParts {
  store: ObjectStore;
  env?: Record<string, string>;
  root?: string;
}

let count = 0;

/** Two new tenants for the same work: `direct` does it on its files, and `draft` in the draft `d` over `real`. */
export async function openTwins({ root, ...parts }: Setup) {
  const { store } = parts;
  const { app, admin } = await openService(parts);
  const tenants = [`direct${++count}`, `real${count}`];
  const topOf = (id: string) => `files/${id}/${root ? `${root}/` : ''}`;
  const open = async (id: string) => {
    const top = await admin.tenant(id);
    return root ? admin.issue(id, { root }) : top;
  };
  const [direct, real] = [await open(tenants[0]), await open(tenants[1])];
  return {
    app,
    direct,
    real,
    draft: inDraft(real, 'd'),
    /** Gives both tenants a file as another program writes it, with no id. */
    putPlain: async (path: string, content: string) => {
      for (const id of tenants) await store.put(topOf(id) + path, Buffer.from(content), { kind: 'overwrite' });
    },
    /** Removes the markers of the real directories that have one of these names, or lie beneath one. */
    removeMarkersAt: async (paths: string[]) => {
      const keys = await collect(listAll(store, { prefix: topOf(tenants[1]), allMarkers: true }));
      const isDue = (key: string) => paths.some((path) => key.startsWith(`${topOf(tenants[1])}${path}/`));
      for (const key of keys.map(keyOf)) if (key.endsWith('/') && isDue(key)) await store.delete(key);
    },
    /** Every version of every real file, as storage has them. */
    readRealVersions: async () => (await store.listVersions({ prefix: `files/${tenants[1]}/` })).keys,
    listDraftObjects: async () => (await collect(listAll(store, { prefix: `draft/${tenants[1]}/` }))).map(keyOf),
  };
}

export type Twins = Awaited<ReturnType<typeof openTwins>>;

/** Each entry of a listing through all its pages, as its path and size, or with a closing slash. */
export async function listPages(api: Api, query: Record<string, string>): Promise<string[]> {
  const lines: string[] = [];
  for (let cursor: string | undefined = ''; cursor !== undefined; ) {
    const { json, text } = await api.get(`/v1/files?${new URLSearchParams({ ...query, cursor })}`);
    if (!json.entries) throw new Error(text);
    for (const { path, type, size } of json.entries) lines.push(type === 'file' ? `${path} ${size}` : `${path}/`);
    cursor = json.nextCursor;
  }
  return lines;
}

/** All that a caller can see of the present tree: flat, in small pages, by directory, and each file's bytes and bit. */
export async function describeTree(api: Api) {
  const walk = async (directory: string): Promise<string[]> => {
    const lines = await listPages(api, { directory, limit: '3' });
    return [...lines, ...(await Promise.all(lines.filter((line) => line.endsWith('/')).map(walk))).flat()];
  };
  const [flat, paged, nested] = await Promise.all([
    listPages(api, { recursive: 'true' }),
    listPages(api, { recursive: 'true', limit: '4' }),
    walk(''),
  ]);
  const paths = flat.filter((line) => !line.endsWith('/')).map((line) => line.replace(/ \d+$/, ''));
  const read = paths.length > 0 ? (await api.post('/v1/batch/read', { paths })).json.files : [];
  const files = read.map(({ path, content, executable }) => [path, { text: atob(content), executable }]);
  return { flat, paged, nested, files: Object.fromEntries(files) };
}

/**
 * An answer's text without the ids and the system's times, which differ from one tenant to another. `known` numbers
 * them as they come.
 */
export function withoutIds(text: string, known: string[]): string {
  const ids = /(?<="(?:versionId|author|sessionId|session_id|turnId|id|changeSet|undoes|createdAt)":")[^"]+|key:\w+/g;
  const number = (id: string) => (known.includes(id) ? known.indexOf(id) : known.push(id) - 1);
  return text.replace(ids, (id) => `#${number(id)}`).replace(/(?<="created":)\d+/g, '0');
}

/**
 * Twins in memory with the same files, on a clock that the test moves. `same` runs a script on both, and expects the
 * same answers, the same tree and no change to a real file. It gives the answers, one to a line.
 */
export async function openTimedTwins(files: Record<string, string | Uint8Array>, env?: Record<string, string>) {
  const time = { now: Date.UTC(2031, 4, 6, 12) };
  const clock = () => time.now;
  const twins = await openTwins({ store: new MemoryObjectStore({ clock }), clock, env });
  const { direct, real, draft } = twins;
  for (const api of [direct, real]) for (const [path, content] of Object.entries(files)) await api.write(path, content);
  const passHour = () => {
    time.now += 3_600_000;
  };
  const same = async (script: (api: Api) => Promise<unknown>): Promise<string> => {
    const [start, before] = [time.now, await twins.readRealVersions()];
    const run = async (api: Api) => {
      const [answers, known]: string[][] = [[], []];
      const send: Send = async (path, init) => {
        passHour();
        const response = await api.send(path, init);
        answers.push(`${response.status} ${withoutIds(await response.clone().text(), known)}`);
        return response;
      };
      time.now = start;
      await script(new Api(send, api.key));
      return answers;
    };
    const expected = await run(direct);
    expect(await run(draft)).toEqual(expected);
    expect(await describeTree(draft)).toEqual(await describeTree(direct));
    expect(await twins.readRealVersions()).toEqual(before);
    return expected.join('\n');
  };
  /** Half an hour on, which lies between the last request and the next. */
  const readTime = () => new Date(time.now + 1_800_000).toISOString();
  return { ...twins, same, passHour, readTime };
}
