import fc from 'fast-check';
import type { Files } from '../../functions/file-api/files.js';
import type { WriteOptions } from '../../functions/files/write-options.js';

/** Each file's bytes, one character a byte. */
export type Tree = Map<string, string>;

export interface Operation {
  kind: 'write' | 'create' | 'append' | 'replace' | 'delete' | 'move' | 'moveOver';
  path: string;
  other: string;
  text: string;
}

/** With `clashes`, a name can be a file's at one time and a directory's at another, which MinIO does not list properly. */
export function operations(clashes: boolean): fc.Arbitrary<Operation> {
  const path = fc.constantFrom('a', 'b', 'd/a', 'd/e/f', ...(clashes ? ['d', 'a/x'] : []));
  return fc.record({
    kind: fc.constantFrom('write', 'write', 'create', 'append', 'append', 'replace', 'delete', 'move', 'moveOver'),
    path,
    other: path,
    text: fc.constantFrom('', 'x', 'x\n', 'y\n', 'one\ntwo\n', 'z'),
  });
}

/** Gives `ok` or the error's code. */
export function applyOperation(
  files: Files,
  { kind, path, other, text }: Operation,
  options: WriteOptions = {},
): Promise<string> {
  const calls = {
    write: () => files.write(path, text, options),
    create: () => files.write(path, text, { ...options, overwrite: false }),
    append: () => files.append(path, text, options),
    replace: () => files.replace(path, { oldText: 'x', newText: text }, options),
    delete: () => files.delete(path, options),
    move: () => files.move(path, other, options),
    moveOver: () => files.move(path, other, { ...options, overwrite: true }),
  };
  return calls[kind]().then(
    (result) => (result === false ? 'not_found' : 'ok'),
    (error) => error.code ?? Promise.reject(error),
  );
}

/** Does to a plain map what the operation should do, and gives the outcome that it should have. */
export function predict(tree: Tree, { kind, path, other, text }: Operation): string {
  const old = tree.get(path);
  const put = (name: string, content: string, overwrite = true) => {
    if (tree.has(name) && !overwrite) return 'already_exists';
    if ([...tree.keys()].some((taken) => taken.startsWith(`${name}/`) || name.startsWith(`${taken}/`)))
      return 'conflict';
    tree.set(name, content);
    return 'ok';
  };
  if (kind === 'write' || kind === 'create') return put(path, text, kind === 'write');
  if (kind === 'append') return put(path, (old ?? '') + text);
  if (kind.startsWith('move') && path === other) return 'invalid_request';
  if (old === undefined)
    return kind.startsWith('move') ? moveDirectory(tree, path, other, kind === 'moveOver') : 'not_found';
  if (kind === 'replace') {
    const parts = old.split('x');
    return parts.length === 2 ? put(path, parts.join(text)) : parts.length === 1 ? 'no_match' : 'ambiguous_match';
  }
  const outcome = kind === 'delete' ? 'ok' : put(other, old, kind === 'moveOver');
  if (outcome === 'ok') tree.delete(path);
  return outcome;
}

/** Moves all of a directory's files, or none. */
function moveDirectory(tree: Tree, from: string, to: string, overwrite: boolean): string {
  const isUnder = (directory: string, name: string) => name.startsWith(`${directory}/`);
  const moves = [...tree]
    .filter(([name]) => isUnder(from, name))
    .sort()
    .map(([name, content]) => ({ name, content, target: to + name.slice(from.length) }));
  if (moves.length === 0) return 'not_found';
  if (isUnder(from, to)) return 'invalid_request';
  for (const { target } of moves) {
    if ([...tree.keys()].some((taken) => isUnder(taken, target) || isUnder(target, taken))) return 'conflict';
    if (tree.has(target) && !overwrite) return 'already_exists';
  }
  for (const { name, content, target } of moves) tree.set(target, content).delete(name);
  return 'ok';
}

export async function treeOf(files: Files): Promise<Tree> {
  const tree: Tree = new Map();
  for await (const { path } of files.entries({ recursive: true })) {
    const file = await files.readBytes(path);
    tree.set(path, file ? Buffer.from(file.body).toString('latin1') : '(a directory)');
  }
  return tree;
}
