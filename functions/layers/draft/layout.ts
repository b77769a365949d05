import { AfsError } from '../../../common/errors.js';
import { baseName, parentOf, prefixOf } from '../../../common/paths.js';
import { digest } from '../../storage/digest.js';
import { rootFolder, rootTag } from '../roots.js';

/*
 * Where drafts lie in a tenant's `draft/` prefix. Every path here is from the top of the tenant.
 *
 * | Key                                                    | Holds                                              |
 * |--------------------------------------------------------|----------------------------------------------------|
 * | `entries/<draft>/<directory>/=/<name>`                 | A file as the draft has it, or its delete marker   |
 * | `entries/<draft>/<directory>/==/<name's hash>-<entry>` | A hint that the file has a delete marker's size    |
 * | `entries/<draft>/<directory>/===/=`                    | The same as the first, for a directory's marker    |
 * | `bases/<draft>/<hashes of the path>/<entry>`           | The real file that an entry started from           |
 *
 * The `=` keeps the delete marker of `a` apart from a new `a/b`, which neither a folder nor MinIO could hold together.
 * A draft has no record of its own. It exists for as long as it has an entry.
 */

export const ENTRIES = 'entries/';
export const BASES = 'bases/';

const [FILES, HINTS, MARKER] = ['=/', '==/', '===/='];
/** No root is deeper, so the bases under a root always have a prefix of their own. */
const MAX_NESTING = 8;

/** A draft, as it is stored. */
export interface DraftName {
  /** As its own root knows it. */
  id: string;
  /** Its name in storage, which no other root's draft has. */
  folder: string;
}

const DRAFT_ID = /^(\w[\w.:-]{0,127})(?:@([0-9a-f]{24}))?$/;

export const tagOfRoot = (root = ''): string => rootTag(rootFolder(root));

/** The start of the folders of one root's drafts. */
export const folderPrefix = (tag: string): string => `${tag}-`;

/** The id, and the tag of the root that follows it if the tenant names a root's draft. */
export function parseDraftId(given: string): { id: string; tag?: string } {
  const [, id, tag] = DRAFT_ID.exec(given) ?? [];
  if (id) return { id, tag };
  throw new AfsError(
    'invalid_request',
    'A draft\'s id is 1 to 128 letters, digits and "_ . : -", and does not start with punctuation.',
  );
}

export const nameDraft = (id: string, tag: string): DraftName => ({ id, folder: folderPrefix(tag) + digest(id, 16) });

export const RECORDS = 'drafts/';

/** Where a draft keeps its sessions, change sets and jobs, among the records of its root. */
export const recordsFolder = (folder: string): string => `${RECORDS}${folder}/`;

/** Where it keeps the receipts of idempotency keys, which outlast a discard. */
export const receiptsFolder = (folder: string): string => `receipts/${recordsFolder(folder)}`;

/** A directory with one of the reserved names, `=` to `====`, lies within a folder `====`. No name gets longer. */
export const escapeDirectory = (prefix: string): string => prefix.replace(/(?<=^|\/)={1,4}\//g, '====/$&');

const unescapeDirectory = (prefix: string): string => prefix.replace(/(?<=^|\/)====\/(=+\/)/g, '$1');

const directoryOf = (key: string): string => escapeDirectory(prefixOf(parentOf(key)));

/** The key of a path's entry, within its draft's folder of entries. */
export const toEntryKey = (key: string): string =>
  key.endsWith('/') ? escapeDirectory(key) + MARKER : directoryOf(key) + FILES + baseName(key);

/** The path whose entry this is. It gives nothing for a hint. */
export function fromEntryKey(stored: string): string | undefined {
  const [, directory = '', name] = /^(.*\/)?(?:=\/([^/]+)|===\/=)$/s.exec(stored) ?? [undefined, '', null];
  return name === null ? undefined : unescapeDirectory(directory) + (name ?? '');
}

/** The start of the keys of a path's hints. Each ends with the id of an entry. */
export const toHintPrefix = (key: string): string => `${directoryOf(key)}${HINTS}${digest(baseName(key), 16)}-`;

/** The id of the entry whose hint has this key. */
export const findHintedEntry = (stored: string): string | undefined => /(?:^|\/)==\/\w+-(\w+)$/.exec(stored)?.[1];

/** The prefixes under which lie the entries of all paths with this prefix, and their hints if those lie elsewhere. */
export function toStoredPrefixes(prefix: string): { entries: string[]; hints?: string } {
  const [directory, start] = [directoryOf(prefix), baseName(prefix)];
  if (start === '' || start.startsWith('=')) return { entries: [directory] };
  return { entries: [directory + FILES + start, directory + start], hints: directory + HINTS };
}

/** The folder with the bases of all that lies in a directory, within its draft's folder of bases. */
export const toBaseTree = (directory: string): string =>
  directory
    .split('/')
    .filter(Boolean)
    .slice(0, MAX_NESTING)
    .map((name) => `${digest(name, 10)}/`)
    .join('');

/** The folder with the bases of one path's entries. */
export const toBaseFolder = (key: string): string => `${toBaseTree(parentOf(key))}${digest(key, 24)}/`;

/** Follows an entry's id in the name of the base that a merge has given it, in place of its first. */
export const REBASED = '-merged';

/** Sets the id of a version in a draft apart from those of the real files. */
const VERSION_PREFIX = 'draft.';

export const toDraftVersion = (stored: string | undefined): string => VERSION_PREFIX + (stored ?? 'null');

/** The stored id of a draft's version. It gives nothing for a real file's. */
export const fromDraftVersion = (shown: string | undefined): string | undefined =>
  shown?.startsWith(VERSION_PREFIX) ? shown.slice(VERSION_PREFIX.length) : undefined;
