import { AfsError, isAfsError } from '../../common/errors.js';
import { relativeTo } from '../../common/paths.js';
import { statFile } from '../files/reads.js';
import { admit, type Scope } from '../files/scope.js';
import type { Conditions, WriteOptions } from '../files/write-options.js';
import { checkConditions } from '../files/writes.js';
import { rootsAbove, sourceUnder } from '../layers/roots.js';
import { purgeCache } from '../storage/cache/purge.js';
import { digest } from '../storage/digest.js';
import { allVersions } from '../storage/listing.js';
import { RecordKind } from '../storage/records.js';
import { toBase } from '../storage/write-trail.js';

interface PurgedFile {
  key: string;
  /** Newest first. */
  versionIds: string[];
  /** Names the file's last write. Without versioning every write has the id "null", so only this tells them apart. */
  mark: string;
}

/** What an operation's purge found at its first try. A retry removes that, and nothing that was written since. */
const purgeLists = new RecordKind<{ files: PurgedFile[] }>('purge list', 1, 'receipt');

/** Removes a file, all its versions, and its cached text. It cannot be undone. */
export async function purgeFile(scope: Scope, path: string, options: WriteOptions & Conditions): Promise<void> {
  const { store, state } = scope;
  const { operation, signal } = options;
  const target = admit(scope, path, 'write', 'read');
  // Otherwise any agent that may edit a file could also destroy the means to undo its edits.
  if (!scope.policy.privileged) throw new AfsError('forbidden', 'A purge needs a key without any rules.');
  const check = async () =>
    options.ifMatch && checkConditions(target.path, await statFile(scope, path, { signal }), options);

  if (operation && state) {
    const place = `receipts/purges/${digest(operation.id, 32)}.json`;
    let list = await purgeLists.read(state, place, { signal });
    if (!list) {
      const found = {
        files: await Promise.all(target.spellings.map((key) => listVersionsToPurge(scope, key, signal))),
      };
      await check();
      list = (await purgeLists.create(state, place, found, { signal })) ?? found;
    }
    for (const { key, versionIds, mark } of list.files) {
      const current = await store.head(key, { signal });
      const isRewritten = current && current.versionId === undefined && toBase(current).mark !== mark;
      await store.purge(key, { versionIds: versionIds.filter((id) => !(isRewritten && id === 'null')), signal });
    }
  } else {
    await check();
    for (const key of target.spellings) await store.purge(key, { signal });
  }
  // Each root or mount that shows the file has a cache of its own.
  const forget = (root: string) =>
    purgeCache(sourceUnder(scope, root), target.spellings.map(relativeTo(root)), { signal });
  await Promise.all((scope.cache ? rootsAbove(target.path) : ['']).map(forget)).catch((cause) => {
    if (!isAfsError(cause, 'unavailable')) throw cause;
    const message = 'The file is purged, but its text may still be cached. Send the same request again.';
    throw new AfsError('outcome_unknown', message, { cause });
  });
}

async function listVersionsToPurge({ store }: Scope, key: string, signal?: AbortSignal): Promise<PurgedFile> {
  const { mark } = toBase(await store.head(key, { signal }));
  const versionIds: string[] = [];
  for await (const { versionId } of allVersions(store, key, { signal })) versionIds.push(versionId);
  return { key, versionIds, mark };
}
