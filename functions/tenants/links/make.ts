import type { NewLinkAnswer } from '../../../common/contract/links.js';
import { counted } from '../../../common/counted.js';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { formatBytes, LIMITS } from '../../../common/limits.js';
import { normalizePath } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import { DAY_MS } from '../../core/clock.js';
import type { WriteOptions } from '../../files/write-options.js';
import { findMount } from '../../layers/mount.js';
import { digest } from '../../storage/digest.js';
import { erasedError, suspendedError } from '../access-check.js';
import type { Caller } from '../caller.js';
import type { Tenant } from '../tenants.js';
import type { LinkParts } from './parts.js';
import { findLinkPeriod } from './periods.js';
import { openLinkSource, type PinnedFile, pinFile, toTenantKey } from './pinned-file.js';
import { type Link, linkRecords, placeLink, type StoredLink, showLink, storeLink } from './records.js';
import { deriveToken, formatToken } from './token.js';

export interface LinkOrder {
  path: string;
  /** In seconds. */
  expiresIn: number;
  /** The URL that the token is appended to. */
  baseUrl: string;
  /** The longest body that the service can send by itself. */
  maxAnswerBytes?: number;
}

/** `now` is when the operation was first tried. */
type MakeOptions = WriteOptions & { now?: number };

const forbidden = (cause: string, advice: string, modelAdvice = 'Tell the user.') =>
  new AfsError('forbidden', `${cause} ${advice}`, { forModel: () => `${cause} ${modelAdvice}` });

/** Gives the tenant as it is now, since a link that was made under an earlier period would never work. */
async function admitMaker({ tenants }: LinkParts, caller: Caller, options: CallOptions): Promise<Tenant> {
  if (caller.draft !== undefined) {
    const cause = 'No link can be made in a draft, since it would publish what nobody has reviewed.';
    throw forbidden(cause, 'Merge the draft first.', 'Tell the user that it can be made once the draft is merged.');
  }
  if (caller.policy.refusesAll('write'))
    throw forbidden('A read-only key cannot make a link, since that publishes the file.', 'Use a key that may write.');
  const tenant = await tenants.get(caller.tenant.id, options);
  if (tenant.status === 'erasing' || tenant.incarnation !== caller.tenant.incarnation) throw erasedError();
  if (tenant.status === 'suspended') throw suspendedError();
  if (!tenant.settings.links)
    throw forbidden('Links are switched off for this tenant.', 'The operator can give it the setting links: true.');
  return tenant;
}

/** Finds the file by the caller's own view, which applies its root, rules and mounts. */
async function pinForCaller(parts: LinkParts, { files, tenant }: Caller, path: string, options: CallOptions) {
  const seen = await files.stat(path, options);
  const stored = seen && (await files.locate(seen.key));
  if (!stored) throw await files.missing(path, options);
  const mount = findMount(tenant.settings.mounts, seen.key)?.path;
  const key = mount === undefined ? toTenantKey(stored.address, stored.key) : stored.key;
  const source = await openLinkSource(parts, tenant, mount);
  const file = source && (await pinFile(source, { mount, key }, options));
  if (!file) throw await files.missing(path, options);
  return file;
}

/** A larger file goes by a signed URL of the bucket, and only a version's id keeps that from giving other bytes. */
function checkSendable({ versionId, size }: PinnedFile, { path, maxAnswerBytes = Infinity }: LinkOrder): void {
  if (versionId !== undefined || size <= maxAnswerBytes) return;
  throw new AfsError(
    'too_large',
    `${quote(path)} was stored without versioning, so a link to it can give at most ${formatBytes(maxAnswerBytes)}. ` +
      'The operator can turn versioning on.',
  );
}

const endedError = () =>
  new AfsError('conflict', 'An earlier try of this call may have made a link, which has ended. Ask for a new one.');

/** Makes a link to the version that a file has now. In a dry run it makes every check, and gives nothing. */
export async function makeLink(
  parts: LinkParts,
  caller: Caller,
  order: LinkOrder,
  { operation, now = parts.clock(), inspect, dryRun, signal }: MakeOptions,
): Promise<NewLinkAnswer | undefined> {
  const { root, subject, keyId, tenantState } = caller;
  const path = normalizePath(order.path);
  const tenant = await admitMaker(parts, caller, { signal });
  const token = deriveToken(tenant, now, operation?.id);
  const answer = (stored: StoredLink): NewLinkAnswer => {
    if (!('hash' in stored)) throw endedError();
    return { ...showLink(stored, stored.path), url: order.baseUrl + formatToken(token) };
  };
  const earlier = operation && (await linkRecords.read(tenantState, placeLink(token.id, root), { signal }));
  if (earlier) return answer(earlier);
  // By now an earlier try's record would have expired, and its URL must not work again.
  if (parts.clock() - now > LIMITS.linkDays * DAY_MS) throw endedError();

  const [file, key] = await Promise.all([
    pinForCaller(parts, caller, order.path, { signal }),
    keyId === undefined ? undefined : parts.keys.recent(tenant.id, keyId),
  ]);
  checkSendable(file, order);
  const period = findLinkPeriod(tenant, file.mount);
  // The file was found by the record that the caller was let in with, whose mounts may be older.
  if (period === undefined || (file.mount !== undefined && period !== findLinkPeriod(caller.tenant, file.mount)))
    throw new AfsError('conflict', "The tenant's settings have just changed. Try again in 30 seconds.");
  const createdAt = parts.clock();
  const expiresAt = Math.min(createdAt + order.expiresIn * 1000, key?.expiresAt ?? Infinity);
  const diff = async () =>
    `Anyone who has the link can download this file (${formatBytes(file.size)}), without a key, ` +
    `for ${describeLife(expiresAt - createdAt)}.`;
  await inspect?.({ kind: 'link', path, etag: file.etag, diff });
  if (dryRun) return undefined;

  await caller.access.confirm();
  const hash = digest(token.secret);
  const link: Link = { id: token.id, hash, root, path, file, subject, keyId, period, createdAt, expiresAt };
  return answer(await storeLink(tenantState, link, { signal }));
}

const describeLife = (ms: number): string =>
  ms >= 2 * DAY_MS ? `${Number((ms / DAY_MS).toFixed(1))} days` : counted(Number((ms / 3_600_000).toFixed(2)), 'hour');
