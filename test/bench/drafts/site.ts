import pMap from 'p-map';
import { randomId } from '../../../common/ids.js';
import type { Api } from '../../support/api.js';
import { expectSuccess } from '../changed-tree.js';
import type { Rig } from '../rig.js';

/** A tenant of the bucket. Other groups share it, so each row leaves it as it was. */
export interface Site {
  id: string;
  key: string;
  /** How many files it holds, as a row's name shows that. */
  size: string;
}

const LINES = Array.from({ length: 20 }, (_, at) => `Line ${at} of a file that a team works on.\n`);

export const TEXT = LINES.join('');
/** The two edits lie far enough apart to be merged by line. */
export const EDITED = `An agent's first line.\n${TEXT}`;
export const HOTFIX = "A colleague's last line.\n";

/** Runs `use` with a new directory that holds these files, and removes it afterwards together with every draft. */
export async function withDirectory<T>(
  rig: Rig,
  { id }: Site,
  names: string[],
  use: (directory: string, paths: string[]) => Promise<T>,
): Promise<T> {
  const top = `work-${randomId(8)}`;
  const paths = names.map((name) => `${top}/team/${name}`);
  try {
    await pMap(paths, (path) => rig.put(`files/${id}/${path}`, Buffer.from(TEXT)), { concurrency: 16 });
    return await use(`${top}/team`, paths);
  } finally {
    for (const prefix of [`files/${id}/${top}/`, `draft/${id}/`, `state/${id}/`]) await rig.direct.purgeAll(prefix);
  }
}

export const writeAll = (api: Api, paths: string[], text: string, headers?: Record<string, string>) =>
  pMap(paths, (path) => expectSuccess(api.write(path, text, headers)), { concurrency: 16 });

/** The files under a directory, through all the pages. */
export async function listFiles(api: Api, directory: string): Promise<string[]> {
  const paths: string[] = [];
  for (let cursor: string | undefined = ''; cursor !== undefined; ) {
    const { json } = await expectSuccess(api.get(`/v1/files?directory=${directory}&recursive=true&cursor=${cursor}`));
    for (const { type, path } of json.entries) if (type === 'file') paths.push(path);
    cursor = json.nextCursor;
  }
  return paths;
}
