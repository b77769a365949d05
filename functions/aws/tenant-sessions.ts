import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { AfsError } from '../../common/errors.js';
import type { Clock } from '../core/clock.js';
import { isTenantId } from '../tenants/layout.js';
import { IAM_PATTERN } from '../tenants/mount-settings.js';
import { RecordCache } from '../tenants/record-cache.js';
import { keyStatement, mountStatements, sessionStatements } from './permissions.js';

interface Isolation {
  /** The role that can reach tenant data. It is only ever assumed under one tenant's session policy. */
  roleArn: string;
  bucket: string;
  prefix: string;
  /** The KMS key of a bucket that has one. */
  keyArn?: string;
}

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken: string;
}

/** The most that STS gives a role that another role assumes. */
const SESSION_SECONDS = 3600;
/** Leaves time enough for the longest invocation, and for the longest-lived URL signed at its start. */
const REUSE_MS = 40 * 60_000;
const STS_TIMEOUT_MS = 10_000;
/** The most that STS takes. */
const POLICY_LENGTH = 2048;

function sessionPolicy(isolation: Isolation, tenantId: string, mounted?: string, withOcr = true): string {
  const { roleArn, bucket, prefix, keyArn } = isolation;
  // An id with a wildcard in it would widen the policy.
  if (!isTenantId(tenantId)) throw new Error('A session policy needs a valid tenant id.');
  if (mounted && IAM_PATTERN.test(mounted)) throw new Error('A session policy needs a directory without wildcards.');
  const bucketArn = `arn:${roleArn.split(':')[1]}:s3:::${bucket}`;
  const Statement =
    mounted === undefined
      ? sessionStatements(bucketArn, prefix, tenantId, keyArn !== undefined)
      : [...mountStatements(bucketArn, prefix, tenantId, mounted, withOcr), ...(keyArn ? [keyStatement(keyArn)] : [])];
  // STS takes no character past U+00FF as it is.
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const policy = JSON.stringify({ Version: '2012-10-17', Statement }).replace(/[^ -\xff]/g, escaped);
  if (mounted === undefined || policy.length <= POLICY_LENGTH) return policy;
  // A path this long can still be mounted, and its scans then count as unread.
  if (withOcr) return sessionPolicy(isolation, tenantId, mounted, false);
  throw new AfsError(
    'invalid_request',
    "The mounted directory's path is too long for an IAM session policy. Use a shorter one.",
  );
}

/** Credentials that reach one tenant's prefixes and nothing else, whatever key the code then asks for. */
export class TenantSessions {
  private readonly sessions: RecordCache<Credentials>;

  constructor(
    private readonly isolation: Isolation,
    clock: Clock,
    private readonly sts = new STSClient(),
  ) {
    this.sessions = new RecordCache(clock, REUSE_MS);
  }

  /** The same object for as long as the session is reused. */
  credentialsFor(tenantId: string, mounted?: string): Promise<Credentials> {
    return this.sessions.get(JSON.stringify([tenantId, mounted]), () =>
      this.assume(tenantId, mounted),
    ) as Promise<Credentials>;
  }

  private async assume(tenantId: string, mounted?: string): Promise<Credentials> {
    const command = new AssumeRoleCommand({
      RoleArn: this.isolation.roleArn,
      // CloudTrail and the access log show this name. It holds 2 to 64 characters.
      RoleSessionName: `${mounted === undefined ? 't' : 'm'}-${tenantId}`.slice(0, 64),
      DurationSeconds: SESSION_SECONDS,
      Policy: sessionPolicy(this.isolation, tenantId, mounted),
    });
    try {
      const answer = await this.sts.send(command, { abortSignal: AbortSignal.timeout(STS_TIMEOUT_MS) });
      const { AccessKeyId, SecretAccessKey, SessionToken } = answer.Credentials ?? {};
      if (!AccessKeyId || !SecretAccessKey || !SessionToken) throw new Error('STS gave no credentials.');
      return { accessKeyId: AccessKeyId, secretAccessKey: SecretAccessKey, sessionToken: SessionToken };
    } catch (cause) {
      const message = "The service could not assume the tenant's role. Try again; the operator's log has the detail.";
      throw new AfsError('unavailable', message, { cause });
    }
  }
}
