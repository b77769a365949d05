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
    const found = await findFate(scope, key, options);
    if (found) return describeFate(scope, key, found);
  }
  return undefined;
}

/** What became of the version that a key's delete marker covers, if its newest is one. */
async function findFate(scope: Scope, key: string, options: CallOptions): Promise<Whereabouts | undefined> {
  const { versions } = await scope.store.versions(key, { limit: NEWEST_VERSIONS, signal: options.signal });
  const at = versions.findIndex(({ deleted }) => !deleted);
  const [marker, last] = [versions[at - 1], versions[at]];
  if (!marker || !last) return undefined;
  // A busy directory has many notes. That of this version's move was stored after the version and before its marker.
  const times = { since: last.modifiedAt, until: marker.modifiedAt };
  const scanned = new Map([[key, versions]]);
  const here = new FileTracker(scope, options, { scanned, moves: new MoveLog(scope, options, times) });
  const start = { key, versionId: last.versionId };
  const move = await here.findMoveOf(start, marker);
  if (!move) return findWhereabouts(here, start);
  if (move.to === undefined) return undefined;
  const onward = new FileTracker(scope, options, { moves: new MoveLog(scope, options, { since: last.modifiedAt }) });
  return findWhereabouts(onward, { key: move.to, versionId: move.toVersion, file: move.file });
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
