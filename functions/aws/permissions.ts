import { controlKeys, mountPrefixes, TENANT_KINDS } from '../tenants/layout.js';

/* What the service asks of AWS. The stack's roles and each tenant's session policy are both made from this. */

export interface Statement {
  Effect: 'Allow';
  Action: string[];
  Resource: string[];
  Condition?: Record<string, Record<string, string[]>>;
}

const allow = (Action: string[], Resource: string[]): Statement => ({ Effect: 'Allow', Action, Resource });

/** The actions that are allowed on objects, and those that list them. */
interface Actions {
  objects: string[];
  listing: string[];
}

const READ: Actions = { objects: ['s3:GetObject'], listing: ['s3:ListBucket'] };
const KEEP_RECORDS: Actions = {
  objects: ['s3:GetObject', 's3:GetObjectVersion', 's3:PutObject', 's3:DeleteObject', 's3:DeleteObjectVersion'],
  listing: ['s3:ListBucket', 's3:ListBucketVersions'],
};

function within(bucketArn: string, prefixes: string[], { objects, listing }: Actions): Statement[] {
  const patterns = prefixes.map((prefix) => `${prefix}*`);
  const objectArns = patterns.map((pattern) => `${bucketArn}/${pattern}`);
  return [
    allow(objects, objectArns),
    // This is also what makes a missing key a 404 and not a 403: S3 tests the key as the prefix.
    // StringLikeIfExists would let a listing with no prefix see every tenant.
    { ...allow(listing, [bucketArn]), Condition: { StringLike: { 's3:prefix': patterns } } },
  ];
}

/** Tenant and key records: all that the function's own role reaches. */
export function controlStatements(bucketArn: string, prefix: string): Statement[] {
  return within(bucketArn, [`${prefix}control/`], KEEP_RECORDS);
}

/** Reading tenants' records: all that the worker's own role reaches. */
export function workerStatements(bucketArn: string, prefix: string): Statement[] {
  return within(bucketArn, [prefix + controlKeys.tenants], READ);
}

const READ_VERSIONING = 's3:GetBucketVersioning';
const USE_KEY = ['kms:Decrypt', 'kms:GenerateDataKey'];

/** One tenant's four prefixes or, without an id, those of all tenants. */
function withinTenant(bucketArn: string, prefix: string, tenantId?: string): Statement[] {
  const prefixes = TENANT_KINDS.map((kind) => `${prefix}${kind}/${tenantId === undefined ? '' : `${tenantId}/`}`);
  const objects = [...KEEP_RECORDS.objects, 's3:PutObjectTagging', 's3:AbortMultipartUpload'];
  return within(bucketArn, prefixes, { ...KEEP_RECORDS, objects });
}

/** What the tenant role may do. */
export function tenantStatements(bucketArn: string, prefix: string): Statement[] {
  return [...withinTenant(bucketArn, prefix), allow([READ_VERSIONING], [bucketArn])];
}

/**
 * What one tenant's session may do. It names every prefix in full, so isolation does not depend on the role. With the
 * longest names, that leaves no room for a KMS key's ARN. So the actions that reach no object then name no resource,
 * and the role limits them to its own bucket and key.
 */
export function sessionStatements(bucketArn: string, prefix: string, tenantId: string, hasKey: boolean): Statement[] {
  const others = hasKey ? allow([READ_VERSIONING, ...USE_KEY], ['*']) : allow([READ_VERSIONING], [bucketArn]);
  return [...withinTenant(bucketArn, prefix, tenantId), others];
}

/** Reading one directory of a tenant as it is now, and keeping the cache that is made from that directory alone. */
export function mountStatements(
  bucketArn: string,
  prefix: string,
  tenantId: string,
  directory: string,
  withOcr = true,
): Statement[] {
  const mounted = mountPrefixes(tenantId, directory);
  const kept = withOcr ? [mounted.cache, mounted.recognizedPages] : [mounted.cache];
  return [
    ...within(bucketArn, [prefix + mounted.files], READ),
    ...within(
      bucketArn,
      kept.map((it) => prefix + it),
      KEEP_RECORDS,
    ),
  ];
}

/** What S3 asks of KMS in the caller's name. */
export const keyStatement = (keyArn: string): Statement => allow(USE_KEY, [keyArn]);
