import { createRemoteJWKSet, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { AfsError, isAfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Clock } from '../core/clock.js';
import { digest } from '../storage/digest.js';
import type { Principal } from './caller.js';
import { isTenantId } from './layout.js';
import { isTrustedUrl, type OidcConfig } from './oidc-config.js';

const TIMEOUT_MS = 5000;
const CLOCK_TOLERANCE_SECONDS = 30;
const DERIVED = 'oidc-';

/**
 * A claim's value as a tenant's id or a directory's name. One that is unfit, such as Auth0's `org_Ab12`, gets a name from
 * its hash. No two values share a name, even on a disk that ignores case.
 */
function nameFor(claim: string): string {
  return isTenantId(claim) && !claim.startsWith(DERIVED) ? claim : DERIVED + digest(claim, 32);
}

const refused = (why: string) => new AfsError('unauthorized', `The JWT was refused: ${why}. Sign in again.`);

function toRefusal(error: unknown): AfsError {
  if (isAfsError(error)) return error;
  if (error instanceof errors.JWTExpired) return refused('it has expired');
  if (error instanceof errors.JWTClaimValidationFailed) {
    if (error.claim === 'iss' && String(error.payload.iss).startsWith('https://sts.windows.net/'))
      return refused(`its "iss" claim is Entra's version 1. The API's manifest needs requestedAccessTokenVersion 2`);
    return refused(`its "${error.claim}" claim is missing or wrong`);
  }
  if (error instanceof errors.JOSEAlgNotAllowed) return refused('its algorithm is not allowed');
  return refused("it is not signed by one of the issuer's keys");
}

type SignedIn = { tenantId: string; user: string } & Pick<Principal, 'root' | 'sharesRoot' | 'expiresAt' | 'leewayMs'>;

/** The claims that tell one user from another. */
const USER_CLAIMS = ['sub', 'oid', 'email', 'username', 'preferred_username', 'cognito:username'];

/** Checks JWTs against the keys that the issuer publishes. An unknown key id fetches them again, twice a minute at most. */
export class OidcVerifier {
  private keys?: Promise<JWTVerifyGetKey>;

  constructor(
    private readonly config: OidcConfig,
    private readonly clock: Clock,
  ) {}

  async verify(jwt: string): Promise<SignedIn> {
    const { issuer, algorithms, tenantClaim } = this.config;
    const { payload } = await jwtVerify(jwt, this.keyFor, {
      issuer,
      algorithms,
      requiredClaims: ['exp', 'sub'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
      currentDate: new Date(this.clock()),
    }).catch((error) => Promise.reject(toRefusal(error)));
    if (!this.isForUs(payload)) throw refused('its "aud" claim is missing or wrong');
    const nameFrom = (name: string, what: string): string => {
      const claim = payload[name];
      if (typeof claim === 'string' ? claim.isWellFormed() && claim : Number.isSafeInteger(claim))
        return nameFor(String(claim));
      if (claim === undefined && name.startsWith('custom:') && payload.token_use === 'access')
        throw refused(`it has no ${quote(name)} claim. Cognito needs a pre token generation trigger to add one`);
      throw refused(`its ${quote(name)} claim does not name one ${what}`);
    };
    const tenantId = nameFrom(tenantClaim, 'tenant');
    const root = this.config.root
      ?.map((part) => (typeof part === 'string' ? part : nameFrom(part.claim, 'directory')))
      .join('/');
    // The user's name is stored with each version, where only short ASCII fits.
    const user = String(payload.sub);
    const expiry = { expiresAt: Number(payload.exp) * 1000, leewayMs: CLOCK_TOLERANCE_SECONDS * 1000 };
    const sharesRoot = !this.config.root?.some((part) => typeof part !== 'string' && USER_CLAIMS.includes(part.claim));
    return { tenantId, root, sharesRoot, user: /^[!-~]{1,128}$/.test(user) ? user : digest(user, 32), ...expiry };
  }

  private isForUs({ aud, client_id, token_use }: JWTPayload): boolean {
    // Cognito's access tokens name the app in client_id, and have no audience.
    const named = aud ?? (token_use === 'access' ? client_id : undefined);
    return [named].flat().some((audience) => this.config.audiences.includes(audience as string));
  }

  private readonly keyFor: JWTVerifyGetKey = async (header, token) => {
    try {
      this.keys ??= this.discover().catch((error) => {
        this.keys = undefined;
        throw error;
      });
      return await (await this.keys)(header, token);
    } catch (cause) {
      if (cause instanceof errors.JWKSNoMatchingKey || cause instanceof errors.JWKSMultipleMatchingKeys) throw cause;
      throw new AfsError('unavailable', "The issuer's signing keys could not be fetched. Try again.", { cause });
    }
  };

  private async discover(): Promise<JWTVerifyGetKey> {
    const url = `${this.config.issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS), redirect: 'error' });
    if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
    const { jwks_uri: keysUrl } = await response.json();
    if (typeof keysUrl !== 'string' || !isTrustedUrl(keysUrl)) throw new Error(`${url} names no https jwks_uri.`);
    return createRemoteJWKSet(new URL(keysUrl), { timeoutDuration: TIMEOUT_MS });
  }
}
