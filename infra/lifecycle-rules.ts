import { Duration, Token } from 'aws-cdk-lib';
import type { LifecycleRule } from 'aws-cdk-lib/aws-s3';
import { prefixOf } from '../common/paths.js';
import {
  DEFAULT_RETENTION_DAYS,
  MAX_VERSION_CAP,
  recordDays,
  VERSION_CAP_DAYS,
} from '../functions/storage/retention.js';
import { controlKeys, VERSIONED_KINDS } from '../functions/tenants/layout.js';
import { TOKEN_RECORD_DAYS } from '../functions/tenants/tokens.js';
import type { RetentionProps } from './service-props.js';

export function resolveRetention(props: RetentionProps): Required<Omit<RetentionProps, 'maxOldVersions'>> {
  const { retentionDays = DEFAULT_RETENTION_DAYS, sessionDays = 30, prefix = '' } = props;
  return { retentionDays, sessionDays, prefix: prefixOf(prefix.replace(/\/$/, '')) };
}

/**
 * S3 removes a version only once it is past both a rule's age and its count. So the cap is a rule of its own, with the
 * least age that S3 takes. In the rule for `retentionDays`, it would keep the newest versions for ever and cap nothing.
 */
function capRules(prefix: string, versions: number | undefined): LifecycleRule[] {
  if (versions === undefined) return [];
  if (!Token.isUnresolved(versions) && !(Number.isInteger(versions) && versions >= 1 && versions <= MAX_VERSION_CAP)) {
    throw new Error(`maxOldVersions must be a whole number from 1 to ${MAX_VERSION_CAP}, the most that S3 takes.`);
  }
  return VERSIONED_KINDS.map((kind) => ({
    id: `afs-cap-${kind}`,
    prefix: `${prefix}${kind}/`,
    noncurrentVersionExpiration: Duration.days(VERSION_CAP_DAYS),
    noncurrentVersionsToRetain: versions,
  }));
}

/** The rules that the service counts on. None of them expires a file that is still there, or a draft. */
export function lifecycleRules(props: RetentionProps = {}): LifecycleRule[] {
  const { prefix, ...days } = resolveRetention(props);
  const oldVersions = (kind: string, kept: number): LifecycleRule => ({
    id: `afs-old-${kind}`,
    prefix: `${prefix}${kind}/`,
    noncurrentVersionExpiration: Duration.days(kept),
    expiredObjectDeleteMarker: true,
    abortIncompleteMultipartUploadAfter: Duration.days(1),
  });
  const expire = (name: string, under: string, after: number): LifecycleRule => ({
    id: `afs-expire-${name}`,
    prefix: prefix + under,
    expiration: Duration.days(after),
  });
  return [
    ...VERSIONED_KINDS.map((kind) => oldVersions(kind, days.retentionDays)),
    ...capRules(prefix, props.maxOldVersions),
    ...['state', 'cache', 'control'].map((kind) => oldVersions(kind, 1)),
    ...Object.entries(recordDays(days)).map(([expiry, after]) => ({
      ...expire(expiry, 'state/', after),
      tagFilters: { 'afs-expiry': expiry },
    })),
    // A pack or a document's view may hold the text of a deleted file, so it must not outlive that file's versions.
    expire('packs', 'cache/', days.retentionDays),
    expire('tokens', controlKeys.allTokens, TOKEN_RECORD_DAYS),
  ];
}
