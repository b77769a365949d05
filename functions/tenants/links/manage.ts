import pMap from 'p-map';
import type { PageQuery } from '../../../common/contract/common.js';
import type { LinkInfo, LinksAnswer } from '../../../common/contract/links.js';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError, badCursorError } from '../../../common/errors.js';
import { prefixOf } from '../../../common/paths.js';
import { rootFolder } from '../../layers/roots.js';
import type { Caller } from '../caller.js';
import { isInForce } from './open.js';
import type { LinkParts } from './parts.js';
import { findPinned, openLinkSource } from './pinned-file.js';
import { isLinkId, LINKS, type Link, linkRecords, placeLink, readLink, showLink } from './records.js';

/** How many records one page looks at, however few of them it shows. */
const SCANNED_RECORDS = 1000;
const READS_AT_ONCE = 32;

/** The caller's name for a link's file. A mount has the same path from every root. */
const findShownPath = (caller: Caller, { root = '', path, file }: Link): string =>
  caller.root === undefined && file.mount === undefined ? prefixOf(root) + path : path;

/** A caller has the links of its own subject, and a key also those of its tokens. An unrestricted key has all. */
function isEntitled(caller: Caller, link: Link): boolean {
  const { policy, subject, key } = caller;
  const isOwn = link.subject === subject || (key !== undefined && link.keyId === key.id);
  return policy.privileged || (isOwn && policy.allows('read', findShownPath(caller, link)));
}

/** One page of the caller's links that have not ended, newest first. */
export async function listLinks(parts: LinkParts, caller: Caller, query: PageQuery): Promise<LinksAnswer> {
  const { cursor, limit = 100, signal } = query;
  if (cursor !== undefined && !isLinkId(cursor)) throw badCursorError();
  const { tenantState, root = '' } = caller;
  const prefix = rootFolder(root) + LINKS;
  const [tenant, page] = await Promise.all([
    parts.tenants.get(caller.tenant.id, { signal }),
    tenantState.list({ prefix, after: cursor && placeLink(cursor, root), limit: SCANNED_RECORDS, signal }),
  ]);
  const show = async (id: string): Promise<LinkInfo[]> => {
    const link = await readLink(tenantState, placeLink(id, root), { signal });
    if (!link || !isEntitled(caller, link) || !(await isInForce(parts, tenant, link))) return [];
    // A closed mount may open again, so its links are listed, and can be ended meanwhile.
    const source = await openLinkSource(parts, tenant, link.file.mount);
    if (source && !(await findPinned(source, link.file, { signal }))) return [];
    return [showLink(link, findShownPath(caller, link))];
  };
  const ids = page.objects.map(({ key }) => key.slice(prefix.length, -'.json'.length)).filter(isLinkId);
  const links: LinkInfo[] = [];
  for (let start = 0; start < ids.length && links.length <= limit; start += READS_AT_ONCE)
    links.push(...(await pMap(ids.slice(start, start + READS_AT_ONCE), show)).flat());
  if (links.length > limit) return { links: links.slice(0, limit), nextCursor: links[limit - 1]?.id };
  return { links, nextCursor: page.next === undefined ? undefined : ids.at(-1) };
}

/** Somebody else's link is refused just as one that does not exist. */
export async function endLink(caller: Caller, id: string, options: CallOptions): Promise<void> {
  const { tenantState, root, clock } = caller;
  const link = isLinkId(id) && (await readLink(tenantState, placeLink(id, root), options));
  if (!link || !isEntitled(caller, link))
    throw new AfsError(
      'not_found',
      'You have no link with that id. It may have ended. List the links to see their ids.',
    );
  const end = (stored: object | null) => (stored ? { endedAt: clock() } : undefined);
  await linkRecords.update(tenantState, placeLink(id, link.root), end, options);
}
