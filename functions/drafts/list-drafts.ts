import { pMapIterable, pMapSkip } from 'p-map';
import { collect } from '../../common/collect.js';
import type { PageQuery } from '../../common/contract/common.js';
import type { DraftSummary, DraftsAnswer } from '../../common/contract/drafts.js';
import type { CallOptions } from '../../common/deadline.js';
import { badCursorError } from '../../common/errors.js';
import { authorshipFor } from '../files/change-sets/records.js';
import { isVisible, type Scope } from '../files/scope.js';
import { DraftEntries } from '../layers/draft/entries.js';
import { ENTRIES, folderPrefix, tagOfRoot } from '../layers/draft/layout.js';
import { splitByEntry } from '../layers/draft/versions.js';
import { keyOf, type Listed, listAll } from '../storage/listing.js';
import type { ObjectStore } from '../storage/object-store.js';
import { withPrefix } from '../storage/prefixed-store.js';
import { realScope } from './find-draft.js';

const DEFAULT_PAGE = 100;

/**
 * The drafts with a change that the caller may see: those of its root or, without a root, those of every root. Within a
 * draft it is that one alone. Each page is sorted by time.
 */
export async function listDrafts(
  caller: Scope,
  { cursor, limit = DEFAULT_PAGE, signal }: PageQuery,
): Promise<DraftsAnswer> {
  if (cursor !== undefined && !/^[0-9a-f-]+$/.test(cursor)) throw badCursorError();
  const scope = realScope(caller);
  const prefix = caller.draft?.folder ?? (scope.root ? folderPrefix(scope.root.tag) : '');
  const asked = { prefix, delimited: true, after: cursor && `${cursor}/`, signal };
  const folders = listAll(withPrefix(scope.drafts as ObjectStore, ENTRIES), asked, limit + 1);
  const examine = async (listed: Listed) => {
    const folder = keyOf(listed).slice(0, -1);
    const summary = await summarize(scope, folder, { signal });
    return summary ? { folder, summary } : pMapSkip;
  };
  const seen = await collect(pMapIterable(folders, examine, { concurrency: 16 }), limit + 1);
  const page = seen.slice(0, limit);
  return {
    drafts: page.map(({ summary }) => summary).sort((a, b) => Date.parse(b.modifiedAt) - Date.parse(a.modifiedAt)),
    // A folder's name has the tag of its root, so the cursor is never that of a draft which the caller may not see.
    nextCursor: seen.length > limit ? page.at(-1)?.folder : undefined,
  };
}

async function summarize(scope: Scope, folder: string, options: CallOptions): Promise<DraftSummary | undefined> {
  const draft = new DraftEntries(scope.drafts as ObjectStore, { id: '', folder }, scope.root?.path);
  const writes = (await draft.listVersions('', options))
    .filter(({ key }) => isVisible(scope, key))
    .flatMap(({ key, versions }) => (splitByEntry(versions)[0] ?? []).reverse().map((version) => ({ ...version, key })))
    .sort((a, b) => a.modifiedAt.getTime() - b.modifiedAt.getTime());
  const [first, last] = [writes[0], writes.at(-1)];
  const entry = first && (await draft.head(first.key, { versionId: first.versionId, ...options }));
  if (!entry || !last) return undefined;
  const { draft: id, rootDepth } = entry.record;
  const root = scope.root || rootDepth === 0 ? undefined : first.key.split('/').slice(0, rootDepth).join('/');
  return {
    id: root === undefined ? id : `${id}@${tagOfRoot(root)}`,
    root,
    author: authorshipFor(scope, entry.object.metadata).author,
    createdAt: first.modifiedAt.toISOString(),
    modifiedAt: last.modifiedAt.toISOString(),
  };
}
