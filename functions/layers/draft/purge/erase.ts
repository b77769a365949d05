import pMap from 'p-map';
import type { CallOptions } from '../../../../common/deadline.js';
import { prefixOf } from '../../../../common/paths.js';
import { purgeMovesUnder } from '../../../files/moves/move-notes.js';
import { purgeNotesUnder } from '../../../files/past/purge-notes.js';
import type { Scope } from '../../../files/scope.js';
import { evictNestedTrees } from '../../../storage/cache/memory.js';
import { keyOf, listAll } from '../../../storage/listing.js';
import { rootsAbove } from '../../roots.js';
import { escapeDirectory, receiptsFolder, recordsFolder, toBaseTree } from '../layout.js';
import { eraseNotesUnder, findNotesUnder } from '../merge-notes.js';
import { openDraftRecords, openStoredDraft, pickDrafts, type StoredDraft } from './find-drafts.js';
import { planDraftRemoval } from './plan.js';
import { removeFromDrafts } from './remove.js';

/**
 * Removes, for good, the drafts of every root at or beneath a directory, and what the drafts above it store of its
 * files. The records of those roots are the caller's to remove. It gives false if no draft had anything there.
 */
export async function eraseFromDrafts(tenant: Scope, root: string, spellings: string[], options: CallOptions) {
  const { folders, notes } = await findFoldersUnder(tenant, root, spellings, options);
  const above = new Map(pickDrafts(folders, rootsAbove(root)).map((draft) => [draft.folder, draft]));
  const erase = async (folder: string) => {
    const draft = openStoredDraft(tenant, folder);
    const outer = above.get(folder);
    if (outer) await eraseOutside(tenant, outer, root, spellings, options);
    else for (const place of [recordsFolder, receiptsFolder]) await tenant.state?.purgeAll(place(folder), options);
    for (const spelling of spellings) {
      await draft.bases.purgeAll(toBaseTree(spelling), options);
      await draft.store.purgeAll(escapeDirectory(prefixOf(spelling)), options);
    }
  };
  await pMap(folders, erase, { concurrency: 8 });
  await eraseNotesUnder(tenant, root, notes, options);
  if (tenant.drafts) evictNestedTrees(tenant.drafts);
  return folders.size > 0;
}

/** A folder's name does not tell where its root lies, so this goes by what the drafts hold, or have merged. */
async function findFoldersUnder(tenant: Scope, root: string, spellings: string[], { signal }: CallOptions) {
  const folders = new Set<string>();
  const prefixes = spellings.flatMap((spelling) => [escapeDirectory(prefixOf(spelling)), toBaseTree(spelling)]);
  for await (const object of tenant.drafts ? listAll(tenant.drafts, { prefix: '', signal }) : []) {
    const [, folder = '', ...names] = keyOf(object).split('/');
    if (prefixes.some((prefix) => names.join('/').startsWith(prefix))) folders.add(folder);
  }
  const notes = await findNotesUnder(tenant, root, { signal });
  for (const { folder } of notes) folders.add(folder);
  return { folders, notes };
}

/** Removes what a draft's moves into or out of the directory have left outside it, and its notes of what lay within. */
async function eraseOutside(
  tenant: Scope,
  draft: StoredDraft,
  root: string,
  spellings: string[],
  options: CallOptions,
) {
  const covers = (path: string) => spellings.some((spelling) => path.startsWith(prefixOf(spelling)));
  const target = { covers, versionIds: new Map(), fileIds: [] };
  const removal = await planDraftRemoval(tenant, draft, target, { ...options, onlyElsewhere: true });
  await removeFromDrafts(tenant, [removal], options);
  for (const records of openDraftRecords(tenant, draft))
    await Promise.all([purgeMovesUnder(records, root, options), purgeNotesUnder(records, root, options)]);
}
