import { ok } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { Answer, Api } from '../support/api.js';
import type { Corpus } from './corpus.js';

const FILES_IN_DIRECTORY = 100;

const nameFile = (index: number) => `d${Math.floor(index / FILES_IN_DIRECTORY)}/f${index % FILES_IN_DIRECTORY}.md`;

/** Files of about 700 bytes, 100 to a directory. */
export function makeTree(count: number): Corpus {
  const paths = Array.from({ length: count }, (_, index) => nameFile(index));
  return new Map(paths.map((path) => [path, Buffer.from(`${path}\n`.repeat(64))]));
}

export async function expectSuccess(call: Promise<Answer>): Promise<Answer> {
  const answer = await call;
  ok(answer.status < 300, answer.text);
  return answer;
}

const move = (api: Api, path: string) => api.post('/v1/move', { from: path, to: `${path}.new` });

/** Each changes one file. */
const CHANGES = {
  overwritten: (api: Api, path: string) => api.write(path, 'Other text.\n'),
  created: (api: Api, path: string) => api.write(`${path}.new`, 'New text.\n'),
  deleted: (api: Api, path: string) => api.remove(path),
  moved: move,
  'moved and edited': (api: Api, path: string) =>
    expectSuccess(move(api, path)).then(() => api.write(`${path}.new`, 'Other text.\n')),
};

export type ChangeKind = keyof typeof CHANGES;
export const ALL_KINDS = Object.keys(CHANGES) as ChangeKind[];

/**
 * One file of each directory, so that no two share the note of a move, which is the costliest case. Each round takes
 * other files.
 */
export const pickScattered = (tree: Corpus, round: number): string[] =>
  [...tree.keys()].filter((_, index) => index % FILES_IN_DIRECTORY === round % FILES_IN_DIRECTORY);

/** Gives the files the kinds of change in turn, and answers with a time before that. */
export async function changeFiles(api: Api, paths: string[], kinds: ChangeKind[]): Promise<string> {
  const at = new Date().toISOString();
  await sleep(10);
  const change = (path: string, index: number) => CHANGES[kinds[index % kinds.length] as ChangeKind](api, path);
  await pMap(paths, (path, index) => expectSuccess(change(path, index)), { concurrency: 8 });
  return at;
}
