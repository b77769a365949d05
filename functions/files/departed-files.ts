import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { listSpellings } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { MoveLog } from './moves/move-log.js';
import { FileTracker } from './moves/tracker.js';
import { findWhereabouts, type Whereabouts } from './moves/whereabouts.js';
import { isVisible, type Scope } from './scope.js';

const RESTORE_TOOL = 'file_access_restore';
/** Several delete markers may lie on top of each other. */
const NEWEST_VERSIONS = 20;

/** Says what became of the last file at a path, if its versions tell and the caller may know. */
export async function explainDeparture(
  scope: Scope,
  path: string,
  options: CallOptions,
): Promise<AfsError | undefined> {
  if (!isVisible(scope, path) || !(await scope.store.keepsVersions(options))) return undefined;
  for (const key of listSpellings(path, path)) {
    const last = await findLastContent(scope, key, options);
    if (!last) continue;
    // A busy directory has many notes, and none from before the version can tell where it went.
    const tracker = new FileTracker(scope, options, { moves: new MoveLog(scope, options, last.modifiedAt) });
    const found = await findWhereabouts(tracker, { key, versionId: last.versionId });
    if (found) return describeFate(scope, key, found);
  }
  return undefined;
}

/** The version that a key's delete marker covers, if its newest is one. */
async function findLastContent({ store }: Scope, key: string, { signal }: CallOptions) {
  const { versions } = await store.versions(key, { limit: NEWEST_VERSIONS, signal });
  return versions[0]?.deleted ? versions.find(({ deleted }) => !deleted) : undefined;
}

function describeFate({ policy, state }: Scope, key: string, found: Whereabouts): AfsError {
  const [name, lastName] = [quote(key), quote(found.key, 1000)];
  const start = `The file ${name} was not found.`;
  if (found.fate !== 'deleted') {
    const where =
      found.fate === 'present'
        ? `It was moved, and is now ${lastName}.`
        : `It was moved, and another file has since replaced it, which was last at ${lastName}.`;
    return new AfsError('not_found', `${start} ${where}`);
  }
  const when = `${found.at.toISOString().slice(0, 19)}Z`;
  const cause = `${start} It was ${found.key === key ? '' : `moved to ${lastName}, and `}deleted at ${when}.`;
  if (!policy.allows('write', found.key.normalize('NFC'))) {
    return new AfsError('not_found', `${cause} This key may not bring it back.`);
  }
  const route = `POST /v1/versions/${found.key.split('/').map(encodeURIComponent).join('/')}`;
  return new AfsError(
    'not_found',
    `${cause} To bring it back, ${state ? `send ${route}` : 'restore it from its versions'}.`,
    {
      forModel: ({ isOfferedWith }) =>
        isOfferedWith?.(RESTORE_TOOL)
          ? `${cause} If the user wants it back, call ${RESTORE_TOOL} with fileName ${lastName}.`
          : `${cause} If it is needed, tell the user, who can restore it from its versions.`,
    },
  );
}
