import { createHmac } from 'node:crypto';
import { counted } from '../../common/counted.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { prefixOf } from '../../common/paths.js';
import type { Clock } from '../core/clock.js';
import type { Address, Location } from '../files/layer.js';
import type { PlannedUpload } from '../files/uploads.js';
import { digest } from '../storage/digest.js';
import { checkMode, type Written } from '../storage/object-store.js';
import type { PlannedGet, PlannedPut } from '../storage/presigner.js';
import { type AccessCheck, erasedError, type Grant } from './access-check.js';
import { matchesHash } from './credentials.js';
import { kindPrefix, openStores, type Storage } from './layout.js';
import type { Quotas } from './quotas.js';
import { isLive, type Tenant, type Tenants } from './tenants.js';

/** A plan's key is a path from the root of the caller who made it, in the draft that the caller was in. */
type Rooted<Plan> = Plan & { root?: string; draft?: string };

interface Plans {
  put: Rooted<PlannedUpload>;
  get: Rooted<PlannedGet>;
}

export interface Terms extends Grant {
  seconds: number;
  /** The URL that a ticket is appended to, where the service moves the bytes itself. */
  ticketUrl: string;
}

/** A tenant's incarnation is random and never shown, so it serves as the key, and an erase voids every ticket. */
const signatureOf = ({ incarnation }: Tenant, kind: keyof Plans, body: string): string =>
  createHmac('sha256', incarnation).update(`${kind} ${body}`).digest('base64url');

/** The put that storage gets for an upload, and where. */
const findTarget = ({ diverted, root = '', ...put }: Plans['put']): { address: Address; put: PlannedPut } =>
  diverted ?? { address: { directory: root }, put };

const toBucketKey = (tenantId: string, { kind, directory }: Address, key: string): string =>
  kindPrefix(kind ?? 'files', tenantId) + prefixOf(directory) + key;

type Chunks = AsyncIterable<Uint8Array> | Uint8Array[];

/** Passes an upload's bytes on, and fails unless there are just as many as its URL was made for. */
async function* exactly(size: number, bytes: Chunks): AsyncGenerator<Uint8Array> {
  const wrongSize = (cause?: unknown) =>
    new AfsError('invalid_request', `This URL takes exactly ${counted(size, 'byte')}. Send the whole file again.`, {
      cause,
    });
  let seen = 0;
  try {
    for await (const chunk of bytes) {
      seen += chunk.length;
      if (seen > size) break;
      yield chunk;
    }
  } catch (cause) {
    throw isAfsError(cause) ? cause : wrongSize(cause);
  }
  if (seen !== size) throw wrongSize();
}

/** URLs for large files: the bucket's own, or over a folder or memory a signed ticket that the service honours. */
export class Transfers {
  constructor(
    private readonly storage: Storage,
    private readonly tenants: Tenants,
    private readonly quotas: Quotas,
    private readonly clock: Clock,
    private readonly startCheck: (grant: Grant) => AccessCheck,
  ) {}

  async uploadUrl(plan: Plans['put'], terms: Terms): Promise<{ url: string; headers: Record<string, string> }> {
    const { tenant, seconds } = terms;
    const { presigner } = await this.storage.rootFor(tenant.id);
    if (!presigner) return { url: this.ticket('put', plan, terms), headers: {} };
    // An erased id rests for as long as a URL that was signed before the erase can be used, so none is signed after it.
    await this.startCheck(terms).confirm({ fresh: true });
    const { address, put } = findTarget(plan);
    return (await presigner()).put({ ...put, key: toBucketKey(tenant.id, address, put.key) }, seconds);
  }

  /** `stored` is where the plan's file really is. A ticket keeps the caller's name for it, and finds it again when it is used. */
  async downloadUrl(plan: Plans['get'], stored: Omit<Location, 'source'>, terms: Terms): Promise<string> {
    const { tenantId, directory } = stored.address;
    const id = tenantId ?? terms.tenant.id;
    const { presigner } = await this.storage.rootFor(id, tenantId === undefined ? undefined : directory);
    if (!presigner) return this.ticket('get', plan, terms);
    const key = toBucketKey(id, stored.address, stored.key);
    return (await presigner()).get({ key, versionId: stored.versionId }, terms.seconds);
  }

  async redeem<Kind extends keyof Plans>(kind: Kind, ticket: string): Promise<Grant & { plan: Plans[Kind] }> {
    const [, tenantId = '', body = '', signature = ''] = /^([^.]+)\.([^.]+)\.([^.]+)$/.exec(ticket) ?? [];
    const tenant = await this.tenants.recent(tenantId);
    const isSigned = tenant?.status === 'active' && matchesHash(signature, digest(signatureOf(tenant, kind, body)));
    // Over a bucket no ticket is ever made, so reading a tenant's record must not be enough to forge one.
    if (isSigned && !(await this.storage.rootFor(tenantId)).presigner) {
      const { plan, until, keyId } = JSON.parse(Buffer.from(body, 'base64url').toString());
      const grant = { tenant, keyId, subject: 'ticket' };
      if (until > this.clock()) {
        await this.startCheck(grant).confirm();
        return { ...grant, plan };
      }
    }
    throw new AfsError('forbidden', 'The URL is wrong or has expired. Ask for a new one.');
  }

  async receive(grant: Grant, plan: Plans['put'], bytes: Chunks): Promise<Written> {
    const { address, put } = findTarget(plan);
    const { size, mode, metadata, attributes } = put;
    const [kind, key] = [address.kind ?? 'files', prefixOf(address.directory) + put.key] as const;
    const place = { key: prefixOf(plan.root ?? '') + plan.key, draft: plan.diverted?.draft };
    const { id, incarnation } = grant.tenant;
    const stores = await openStores(this.storage, id);
    const guarded = this.startCheck(grant).guard(stores);
    const quota = this.quotas.of(grant.tenant, guarded);
    // The URL's reservation pays for its first use. Any other use, and one that outlasts the URL, takes room here.
    async function* chunks() {
      yield* exactly(size, bytes);
      if (!quota) return;
      const current = await stores[kind].head(key);
      checkMode(mode, current?.etag);
      // What is stored for a file that a draft has deleted takes no room.
      const before = plan.mode.kind === 'create' ? 0 : (current?.size ?? 0);
      await quota.take([{ ...place, before, after: size }], {});
    }
    const written = await guarded[kind].put(key, { length: size, chunks }, mode, { metadata, attributes });
    await quota?.release(place.key, place.draft);
    // A large file takes a while to be flushed after its last byte, which is time enough for an erase to pass it by.
    const tenant = await this.tenants.latest(id);
    if (isLive(tenant) && tenant.incarnation === incarnation)
      return plan.diverted ? { ...written, versionId: plan.diverted.versionPrefix + written.versionId } : written;
    if ((await stores[kind].head(key))?.versionId === written.versionId) await stores[kind].purge(key);
    throw erasedError();
  }

  private ticket<Kind extends keyof Plans>(
    kind: Kind,
    plan: Plans[Kind],
    { tenant, keyId, seconds, ticketUrl }: Terms,
  ) {
    const body = Buffer.from(JSON.stringify({ plan, keyId, until: this.clock() + seconds * 1000 })).toString(
      'base64url',
    );
    return `${ticketUrl}${tenant.id}.${body}.${signatureOf(tenant, kind, body)}`;
  }
}
