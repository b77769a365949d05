import { AfsError } from '../../common/errors.js';
import { ancestorsOf, normalizeDirectory } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { type ChangeGroup, type FileChange, listNames } from './changes.js';
import type { FoundDraft } from './find-draft.js';

/** The groups that have an entry at one of the caller's paths, or beneath it. It throws for a path that has none. */
export function pickGroups({ id, prefix }: FoundDraft, groups: ChangeGroup[], paths: string[]): ChangeGroup[] {
  const wanted = new Set(paths.map(normalizeDirectory));
  // A program whose variable is empty must not take everything.
  if (wanted.has(''))
    throw new AfsError('invalid_path', 'A path is empty. Give one, or leave it out to mean the whole draft.');
  const used = new Set<string>();
  const picked = groups.filter((group) => {
    const hits = listHolders(prefix, listKeys(group)).filter((name) => wanted.has(name));
    for (const name of hits) used.add(name);
    return hits.length > 0;
  });
  const unused = [...wanted].find((path) => !used.has(path));
  if (unused === undefined) return picked;
  throw new AfsError('not_found', `The draft ${quote(id, 160)} has no change at ${quote(unused)}. Nothing was done.`);
}

/** As `pickGroups`, for a merge or a discard. Those must take no file that the caller has not named. */
export function pickNamedGroups(found: FoundDraft, groups: ChangeGroup[], paths: string[]): ChangeGroup[] {
  const picked = pickGroups(found, groups, paths);
  const wanted = new Set(paths.map(normalizeDirectory));
  const isNamed = (change: FileChange) => listHolders(found.prefix, listNames(change)).some((it) => wanted.has(it));
  for (const group of picked) requireAllNamed(found, group, isNamed);
  return picked;
}

/** Throws if a group has a file that the caller has not named. One that a move has replaced goes with that move. */
export function requireAllNamed({ prefix }: FoundDraft, group: ChangeGroup, isNamed: (change: FileChange) => boolean) {
  const tied = group.changes.find((change) => change.wanted && !isNamed(change));
  if (!tied) return;
  const other = quote(prefix + (group.changes.find(isNamed) ?? tied).path);
  const cause = `A move in the draft ties ${quote(prefix + tied.path)} to ${other}, so they can only go together.`;
  throw new AfsError('conflict', `${cause} Name both, or first give one a new name in the draft. Nothing was done.`);
}

/** Those of the caller's paths at or beneath which the draft has an entry. */
export function keepChanged({ prefix }: FoundDraft, groups: ChangeGroup[], paths: string[]): string[] {
  const changed = new Set(groups.flatMap((group) => listHolders(prefix, listKeys(group))));
  return paths.filter((path) => changed.has(normalizeDirectory(path)));
}

/** The caller's path of each key, and each directory that holds one. */
const listHolders = (prefix: string, keys: string[]): string[] =>
  keys.map((key) => (prefix + key).normalize('NFC')).flatMap((path) => [...ancestorsOf(path), path]);

export const listKeys = ({ entries }: ChangeGroup): string[] => entries.map(({ object }) => object.key);
