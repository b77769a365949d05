import fc from 'fast-check';
import { DELETE_MARKER_BYTES } from '../../functions/layers/draft/entry-record.js';
import { type Answer, type Api, filePath } from '../support/api.js';

const [COMPOSED, DECOMPOSED] = ['caf\u00e9', 'cafe\u0301'];
const [LONG, SIGNS] = ['n'.repeat(255), '='.repeat(255)];

const FILES = ['a', 'b', 'd-', 'd/a', 'd/b', 'd/e/f', 'g/a', 'd/=', '===/=', '====/==', '=/=/=', `${SIGNS}/a`];
const ACCENTED = [COMPOSED, DECOMPOSED, `${COMPOSED}s/x`, `${DECOMPOSED}s/y`];
const DIRECTORIES = ['d', 'd/e', 'g', 'g/h', '=', '===', `${COMPOSED}s`];
/** These make a name a file's at one time and a directory's at another. */
const CLASHING = ['a/x', 'b', '==', '==/a', LONG, `${LONG}/${LONG}`];
const TEXTS = ['', 'x\n', 'one\nx\nthree\n', 'y', 'm'.repeat(DELETE_MARKER_BYTES), 'x'.padEnd(DELETE_MARKER_BYTES)];

/** One side of the comparison, with the versions that its writes have made. */
export interface Worker {
  api: Api;
  versions: { path: string; versionId: string }[];
}

export interface Step {
  kind: keyof typeof WORK | 'merge';
  file: string;
  otherFile: string;
  directory: string;
  otherDirectory: string;
  text: string;
  flag: boolean;
  /** Picks an earlier change set or version, counted from the newest. */
  back: number;
}

type Work = (worker: Worker, step: Step, index: number) => Promise<Answer | Answer[]>;

const inSet = (index: number) => ({ 'x-change-set': `set-${index}` });
const transfer = (kind: string, api: Api, [from, to]: string[], overwrite: boolean, index: number) =>
  api.post(`/v1/${kind}`, { from, to, overwrite }, inSet(index));
const under = (route: string, path: string) => filePath(path).replace('files', route);

const WORK = {
  write: async ({ api, versions }, { file, text }, index) => {
    const answer = await api.write(file, text, inSet(index));
    if (answer.status === 200) versions.unshift(answer.json);
    return answer;
  },
  create: ({ api }, { file, text }, index) => api.write(file, text, { ...inSet(index), 'if-none-match': '*' }),
  setBit: async ({ api }, { file, flag }, index) => {
    const { status, text } = await api.read(file);
    return api.call('PUT', `${filePath(file)}?executable=${flag}`, status === 200 ? text : '', inSet(index));
  },
  append: ({ api }, { file, text }, index) =>
    api.tool('file_access_append', { fileName: file, content: text }, inSet(index)),
  edit: ({ api }, { file, text }, index) =>
    api.tool('file_access_replace', { fileName: file, oldString: 'x', newString: text }, inSet(index)),
  delete: ({ api }, { file }, index) => api.remove(file, inSet(index)),
  move: ({ api }, { file, otherFile, flag }, index) => transfer('move', api, [file, otherFile], flag, index),
  copy: ({ api }, { file, otherFile, flag }, index) => transfer('copy', api, [file, otherFile], flag, index),
  swap: async ({ api }, { file, otherFile }, index) => [
    await transfer('move', api, [file, 'spare'], true, index),
    await transfer('move', api, [otherFile, file], false, index),
    await transfer('move', api, ['spare', otherFile], false, index),
  ],
  moveDirectory: ({ api }, { directory, otherDirectory, flag }, index) =>
    transfer('move', api, [directory, otherDirectory], flag, index),
  copyDirectory: ({ api }, { directory, otherDirectory, flag }, index) =>
    transfer('copy', api, [directory, otherDirectory], flag, index),
  makeDirectory: ({ api }, { directory }) => api.post('/v1/directories', { path: directory }),
  removeDirectory: ({ api }, { directory, flag }, index) =>
    api.call('DELETE', `${under('directories', directory)}?recursive=${flag}`, undefined, inSet(index)),
  writeMany: ({ api }, { file, otherFile, text, flag }, index) => {
    const files = [file, otherFile].map((path) => ({ path, content: btoa(text), overwrite: flag }));
    return api.post('/v1/batch/write', { files }, inSet(index));
  },
  deleteMany: ({ api }, { file, otherFile }, index) =>
    api.post('/v1/batch/delete', { files: [{ path: file }, { path: otherFile }] }, inSet(index)),
  undo: ({ api }, { back }, index) => api.post(`/v1/changes/set-${index - 1 - back}/undo`, {}),
  restore: ({ api, versions }, { file, back }, index) => {
    const { path = file, versionId } = versions[back] ?? {};
    return api.post(under('versions', path), { versionId }, inSet(index));
  },
  undelete: ({ api }, { file }, index) => api.post(under('versions', file), {}, inSet(index)),
} satisfies Record<string, Work>;

/** Does a step, and gives the status and the error codes of each answer. */
export async function work(worker: Worker, step: Step, index: number): Promise<string[]> {
  const answers = [await WORK[step.kind](worker, step, index)].flat();
  return answers.map(({ status, text }) => [status, ...(text.match(/"code":"\w+"/g) ?? [])].join(' '));
}

/** A few names for each case, so that its steps meet. MinIO does not list `clashes` properly. */
export function cases(clashes: boolean, length: number) {
  const files = [...FILES, ...ACCENTED, ...(clashes ? [...CLASHING, ...DIRECTORIES] : [])];
  const directories = [...DIRECTORIES, ...(clashes ? ['a', '=='] : [])];
  const names = fc.tuple(
    fc.shuffledSubarray(files, { minLength: 4, maxLength: 7 }),
    fc.shuffledSubarray(directories, { minLength: 2, maxLength: 3 }),
  );
  return fc.noShrink(names).chain(([someFiles, someDirectories]) => {
    const file = fc.constantFrom(...someFiles, ...someDirectories.map((name) => `${name}/in`));
    const [directory, text] = [fc.constantFrom(...someDirectories), fc.constantFrom(...TEXTS)];
    const step = fc.record({
      kind: fc.constantFrom(...(Object.keys(WORK) as Step['kind'][]), 'delete', 'move', 'undo', 'merge'),
      file,
      otherFile: file,
      directory,
      otherDirectory: directory,
      text,
      flag: fc.boolean(),
      back: fc.nat(3),
    });
    const first = fc.record({
      file,
      directory,
      text,
      kind: fc.constantFrom('own', 'plain', 'executable', 'directory'),
    });
    return fc.record({
      start: fc.array(first, { maxLength: 10, size: 'max' }),
      steps: fc.array(step, { maxLength: length, size: 'max' }),
    });
  });
}
