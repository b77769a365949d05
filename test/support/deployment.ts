import type { Statement } from '../../functions/aws/permissions.js';
import { ADMIN_KEY } from './api.js';
import { minioSession, startSqs, startStsAndSecrets } from './aws-stand-ins.js';
import { createBucket, type TestBucket } from './minio.js';
import { OFFLINE_ENV } from './offline.js';
import { type ProxiedRequest, startS3Proxy } from './s3-proxy.js';

// biome-ignore lint/suspicious/noExplicitAny: a template holds values of every shape
type Json = any;

export type RoleName = 'FunctionRole' | 'WorkerRole' | 'TenantRole';

export interface Use {
  role: RoleName;
  action: string;
  resource: string;
  /** Of a listing. */
  prefix?: string;
}

/** Puts made-up names in place of a template's references, as a deployment puts real ones. */
function resolver(template: Json, bucket: string) {
  const arnOf = (id: string): string => {
    const [, service = '', type = ''] = template.Resources[id].Type.toLowerCase().split('::');
    return service === 's3' ? `arn:aws:s3:::${bucket}` : `arn:aws:${service}::123456789012:${type}/${id}`;
  };
  const resolve = (value: Json): Json => {
    if (typeof value !== 'object') return value;
    if (Array.isArray(value)) return value.map(resolve);
    if (value.Ref) return template.Resources[value.Ref].Type === 'AWS::S3::Bucket' ? bucket : arnOf(value.Ref);
    if (value['Fn::GetAtt']) return arnOf(value['Fn::GetAtt'][0]);
    if (value['Fn::Join']) return resolve(value['Fn::Join'][1]).join(value['Fn::Join'][0]);
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, resolve(inner)]));
  };
  return resolve;
}

/** The IAM actions that AWS asks of an S3 request. */
function actionsOf(method: string, query: URLSearchParams, headers: ProxiedRequest['headers']): string[] {
  const version = query.has('versionId') ? 'Version' : '';
  if (query.has('versioning')) return ['GetBucketVersioning'];
  if (query.has('versions')) return ['ListBucketVersions'];
  if (query.has('list-type')) return ['ListBucket'];
  if (query.has('uploadId') && method === 'DELETE') return ['AbortMultipartUpload'];
  if (method === 'PUT' || query.has('uploads') || query.has('uploadId'))
    return headers['x-amz-tagging'] ? ['PutObject', 'PutObjectTagging'] : ['PutObject'];
  return [{ GET: 'GetObject', HEAD: 'GetObject', DELETE: 'DeleteObject' }[method] + version];
}

const matches = (patterns: string | string[], value: string | undefined): boolean =>
  [patterns]
    .flat()
    .some((pattern) => (pattern.endsWith('*') ? value?.startsWith(pattern.slice(0, -1)) : value === pattern));

export const allows = ({ Action, Resource, Condition }: Statement, { action, resource, prefix }: Use): boolean =>
  matches(Action, action) &&
  matches(Resource, resource) &&
  (!Condition || matches(Condition.StringLike?.['s3:prefix'] ?? [], prefix));

/**
 * What a synthesized template would give its function: its own environment, and credentials that MinIO holds to its
 * role's policy. Every call that the function then makes is noted with the role that made it.
 */
export async function standInFor(
  template: Json,
  minio: string,
  existing?: TestBucket,
  ownRole: RoleName = 'FunctionRole',
) {
  const bucket = existing ?? (await createBucket({ endpoint: minio }));
  const resolve = resolver(template, bucket.bucket);
  const find = (type: string, name: string): Json =>
    Object.entries<Json>(template.Resources).find(([id, { Type }]) => Type === type && id.includes(name))?.[1]
      .Properties;
  const statementsOf = (role: RoleName): Statement[] =>
    resolve(find('AWS::IAM::Policy', role).PolicyDocument.Statement);
  const lambda = find('AWS::Lambda::Function', ownRole.replace('Role', ''));
  const variables: Record<string, string> = resolve(lambda.Environment.Variables);

  const onS3 = statementsOf(ownRole).filter(({ Action }) => String(Action).startsWith('s3:'));
  const own = await minioSession(minio, JSON.stringify({ Version: '2012-10-17', Statement: onS3 }));
  const secrets = { [variables.AFS_ADMIN_KEY_SECRET ?? '']: ADMIN_KEY };
  const otherUses: Use[] = [];
  const others = await startStsAndSecrets(minio, secrets, (action, resource) => {
    otherUses.push({ role: ownRole, action, resource });
  });
  const scanMessages: string[] = [];
  const queue = await startSqs((body) => {
    otherUses.push({ role: ownRole, action: 'sqs:SendMessage', resource: variables.AFS_SCAN_QUEUE_URL });
    scanMessages.push(body);
  });
  const proxy = await startS3Proxy(minio);
  const usesOf = ({ method, url, headers, deletes }: ProxiedRequest): Use[] => {
    const { pathname, searchParams } = new URL(url, minio);
    const role = headers.authorization?.includes(own.AccessKeyId) ? ownRole : 'TenantRole';
    const resource = `arn:aws:s3:::${decodeURIComponent(pathname).replace(/^\/([^/]+)\/?$|^\//, '$1')}`;
    // AWS judges each key of a batch as it would judge that delete alone.
    if (deletes) {
      return deletes.map(({ key, versionId }) => ({
        role,
        action: versionId ? 's3:DeleteObjectVersion' : 's3:DeleteObject',
        resource: `${resource}/${key}`,
      }));
    }
    const prefix = searchParams.get('prefix') ?? undefined;
    return actionsOf(method, searchParams, headers).map((action) => ({
      role,
      action: `s3:${action}`,
      resource,
      prefix,
    }));
  };

  return {
    bucket,
    proxy,
    secrets,
    statementsOf,
    scanMessages,
    handler: lambda.Handler as string,
    uses: (): Use[] => [...otherUses, ...proxy.requests.flatMap(usesOf)],
    env: {
      ...OFFLINE_ENV,
      ...variables,
      AFS_ADMIN_KEY: '',
      AWS_ACCESS_KEY_ID: own.AccessKeyId,
      AWS_SECRET_ACCESS_KEY: own.SecretAccessKey,
      AWS_SESSION_TOKEN: own.SessionToken,
      AWS_ENDPOINT_URL_S3: proxy.url,
      AFS_SCAN_QUEUE_URL: variables.AFS_SCAN_QUEUE_URL ? `${queue.url}/scans` : '',
      AWS_ENDPOINT_URL_SQS: queue.url,
      AWS_ENDPOINT_URL_STS: others.url,
      AWS_ENDPOINT_URL_SECRETS_MANAGER: others.url,
    },
    close: async () => {
      others.close();
      queue.close();
      await proxy.close();
    },
  };
}

export type Deployment = Awaited<ReturnType<typeof standInFor>>;
