import { badVariable, type Environment, readText } from '../../common/environment.js';
import { LIMITS } from '../../common/limits.js';
import { hasGlobName, isNameable } from '../../common/paths.js';

export interface OidcConfig {
  /** Compared with `iss` exactly, a final slash included. */
  issuer: string;
  audiences: string[];
  /** The claim that names the tenant. */
  tenantClaim: string;
  algorithms: string[];
  /** What an MCP client should ask the issuer for. */
  scopes?: string[];
  /** The names in a user's root. Each is fixed, or is the value of a claim. */
  root?: (string | { claim: string })[];
}

/** Only public-key algorithms: with HS256, anyone who can check a token can also make one. */
const ALGORITHM = /^((RS|PS|ES)(256|384|512)|EdDSA|Ed25519)$/;

/** Plain HTTP would let the network choose our signing keys. */
export const isTrustedUrl = (url: string): boolean =>
  URL.canParse(url) && /^(https:\/\/|http:\/\/(127\.0\.0\.1|localhost)(:\d+)?(\/|$))/.test(url);

export function readOidcConfig(env: Environment): OidcConfig | undefined {
  const list = (name: string) => readText(env, name)?.match(/[^\s,]+/g) ?? undefined;
  const issuer = readText(env, 'AFS_OIDC_ISSUER');
  const audiences = list('AFS_OIDC_AUDIENCE');
  const tenantClaim = readText(env, 'AFS_OIDC_TENANT_CLAIM');
  const algorithms = list('AFS_OIDC_ALGORITHMS') ?? ['RS256', 'ES256'];
  const root = readText(env, 'AFS_OIDC_ROOT');
  if (!issuer && !audiences && !tenantClaim && !root) return undefined;
  if (!issuer || !isTrustedUrl(issuer)) throw badVariable('AFS_OIDC_ISSUER', "the issuer's https URL");
  if (!audiences) throw badVariable('AFS_OIDC_AUDIENCE', 'the audience of your tokens, or several with commas');
  if (!tenantClaim) throw badVariable('AFS_OIDC_TENANT_CLAIM', 'the name of the claim that names the tenant');
  if (!algorithms.every((name) => ALGORITHM.test(name))) {
    throw badVariable('AFS_OIDC_ALGORITHMS', 'a list of public-key algorithms, such as RS256,ES256');
  }
  const scopes = list('AFS_OIDC_SCOPES');
  if (scopes?.some((scope) => /[^!-~]|["\\]/.test(scope)))
    throw badVariable('AFS_OIDC_SCOPES', 'a list of OAuth scopes, in ASCII and without quotes');
  return { issuer, audiences, tenantClaim, algorithms, scopes, root: root ? parseRoot(root) : undefined };
}

/** A claim takes a whole name, since with `{a}-{b}` two users could get the same one. Its own name may hold a slash. */
function parseRoot(template: string): OidcConfig['root'] {
  const names = template.replace(/\/$/, '').split(/\/(?![^{]*\})/);
  const parts = names.map((name) => (/^\{[^{}]+\}$/.test(name) ? { claim: name.slice(1, -1) } : name.normalize('NFC')));
  const sample = parts.map((part) => (typeof part === 'string' ? part : 'x')).join('/');
  if (/[{}]/.test(sample) || hasGlobName(sample) || !isNameable(sample) || parts.length > LIMITS.rootDepth) {
    throw badVariable(
      'AFS_OIDC_ROOT',
      `a path such as users/{sub}, of at most ${LIMITS.rootDepth} names and with no wildcard, in which each {claim} is a whole name`,
    );
  }
  return parts;
}
