import { ancestorsOf, normalizeDirectory } from '../../../common/paths.js';
import { digest } from '../../storage/digest.js';
import type { Scope } from '../scope.js';
import type { ChangeSetRef } from '../write-options.js';
import type { Claim } from './lock-entry.js';

/* A claim's name is made of hashes, so the lock of a dead process keeps no file's name past an erasure. */

/** A lock with more paths than this claims their directories instead. */
const MAX_PATHS = 200;

/** Names that differ only in case or Unicode form may be one file on a disk. */
const hashName = (name: string): string => digest(name.normalize('NFC').toLowerCase(), 8);

/** Claims all that lies in a draft. Its files and change sets have claims within this one, apart from the real ones. */
export const claimDraft = (folder: string): Claim => ({ name: `drafts/${digest(folder, 16)}/` });

const inDraft = ({ draft }: Scope): string => (draft ? claimDraft(draft.folder).name : '');

/** It is the same whichever root the caller has. */
function hashPath({ root }: Scope, path: string): string {
  const names = `${root?.path ?? ''}/${path}`.split('/').filter((name) => name !== '');
  return names.map((name) => `${hashName(name)}/`).join('');
}

/** Keeps out a purge of the path and nothing else, in a draft or outside. */
export const claimAgainstPurge = (scope: Scope, path: string): Claim => ({
  name: `purges/${hashPath(scope, path)}`,
  shared: true,
});

/** Claims a file, or a directory with all that it holds. No purge can name every draft, so there it takes two. */
const claimPath = (scope: Scope, path: string, shared?: boolean): Claim[] => [
  { name: `${inDraft(scope)}files/${hashPath(scope, path)}`, shared },
  ...(scope.draft ? [claimAgainstPurge(scope, path)] : []),
];

/** The paths, or directories above them if they are too many. */
function coverPaths(paths: string[]): string[] {
  let covering = new Set(paths);
  for (
    let depth = paths.reduce((most, path) => Math.max(most, ancestorsOf(path).length), 0);
    covering.size > MAX_PATHS;
    depth--
  )
    covering = new Set([...covering].map((path) => path.split('/').slice(0, depth).join('/')));
  return [...covering];
}

export const claimPaths = (scope: Scope, paths: string[]): Claim[] =>
  coverPaths(paths).flatMap((path) => claimPath(scope, path));

/** Claims these paths among the real files and in every draft. */
export const claimPurge = (scope: Scope, paths: string[]): Claim[] =>
  coverPaths(paths.map((path) => path.normalize('NFC'))).flatMap((path) => [
    ...claimPath(scope, path),
    { ...claimAgainstPurge(scope, path), shared: false },
  ]);

/** Work that joins a change set shares this claim, and the set's undo needs it alone. */
export const claimChangeSet = (scope: Scope, id: string, shared?: boolean): Claim => ({
  name: `${inDraft(scope)}sets/${digest(`${scope.root?.tag} ${id}`, 24)}/`,
  shared,
});

/** What the move, copy or delete of a file or a directory needs. Copies may share their source. */
export function claimTransfer(
  scope: Scope,
  { kind, from, to }: { kind: 'move' | 'copy' | 'delete'; from: string; to?: string },
  changeSet?: ChangeSetRef,
): Claim[] {
  return [
    ...claimPath(scope, normalizeDirectory(from), kind === 'copy'),
    ...(to === undefined ? [] : claimPath(scope, normalizeDirectory(to))),
    ...(changeSet ? [claimChangeSet(scope, changeSet.id, true)] : []),
  ];
}

/** Whether some claim of one list stands against one of the other. */
export const overlap = (ours: Claim[], theirs: Claim[]): boolean =>
  ours.some((a) =>
    theirs.some((b) => !(a.shared && b.shared) && (a.name.startsWith(b.name) || b.name.startsWith(a.name))),
  );

/** Keeps the start of each of a claim's first names. Claims that overlap still do in this form, as do a few others. */
export const shorten = ({ name, shared }: Claim): Claim => ({
  name: name
    .split('/')
    .slice(0, 12)
    .map((part) => part.slice(0, 3))
    .join(''),
  shared,
});

/** The short form of a few claims, as text for a key. Many claims would make the key too long, and so have none. */
export const encodeClaims = (claims: Claim[]): string[] =>
  claims.length > 5 ? [] : claims.map(shorten).map(({ name, shared }) => (shared ? 's' : 'x') + name);

export const decodeClaim = (text: string): Claim => ({ name: text.slice(1), shared: text.startsWith('s') });
