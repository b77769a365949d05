import { Token } from 'aws-cdk-lib';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { tenantDefaults } from '../common/contract/tenants.js';
import { validate } from '../common/validate.js';
import { readConfig } from '../functions/config.js';
import { normalizeMounts } from '../functions/tenants/mount-settings.js';
import { checkPathsAndZone } from '../functions/tenants/settings.js';
import { inferModelApi } from './bedrock-access.js';
import { resolveRetention } from './lifecycle-rules.js';
import type { AgentFileStoreServiceProps } from './service-props.js';

const SECRET_VARIABLES = ['AFS_ADMIN_KEY', 'OPENAI_API_KEY', 'API_KEY', 'AFS_EMBEDDING_KEY'];

interface Wiring {
  bucketName: string;
  tenantRoleArn: string;
  keyArn?: string;
  adminSecretArn: string;
  serviceName: string;
  rateTableName?: string;
  scanQueueUrl?: string;
}

const idOf = (secret?: ISecret) => secret && (secret.secretFullArn ?? secret.secretName);

function buildVariables(props: AgentFileStoreServiceProps, wiring: Wiring): Record<string, string> {
  const { model, embeddings, oidc, corsOrigins, environment = {} } = props;
  const { prefix, retentionDays, sessionDays } = resolveRetention(props);
  const own = {
    AFS_STORAGE: `s3://${wiring.bucketName}/${prefix}`,
    AFS_TENANT_ROLE_ARN: wiring.tenantRoleArn,
    AFS_KMS_KEY_ARN: wiring.keyArn,
    AFS_ADMIN_KEY_SECRET: wiring.adminSecretArn,
    AFS_RETENTION_DAYS: String(retentionDays),
    AFS_MAX_OLD_VERSIONS: props.maxOldVersions?.toString(),
    AFS_SESSION_DAYS: String(sessionDays),
    AFS_WORKER: props.worker === false ? 'false' : undefined,
    AFS_SCAN_QUEUE_URL: wiring.scanQueueUrl,
    // An empty list switches OCR off, as it does in the library.
    AFS_OCR_LANGUAGES: props.ocrLanguages && (props.ocrLanguages.join(',') || 'none'),
    AFS_RATE_TABLE: wiring.rateTableName,
    AFS_TENANT_DEFAULTS: props.tenantDefaults && JSON.stringify(props.tenantDefaults),
    AFS_CORS_ORIGINS: corsOrigins?.join(','),
    AFS_OIDC_ISSUER: oidc?.issuer,
    AFS_OIDC_AUDIENCE: oidc?.audiences.join(','),
    AFS_OIDC_TENANT_CLAIM: oidc?.tenantClaim,
    AFS_OIDC_ROOT: oidc?.root,
    AFS_OIDC_ALGORITHMS: oidc?.algorithms?.join(','),
    AFS_OIDC_SCOPES: oidc?.scopes?.join(','),
    AFS_MODEL_KEY_SECRET: idOf(model?.apiKeySecret),
    AFS_MODEL_API: inferModelApi(model),
    OPENAI_MODEL: model?.name,
    OPENAI_BASE_URL: model?.baseUrl,
    // Without the prop, `environment` may set these.
    ...(embeddings && {
      AFS_EMBEDDING_MODEL: embeddings.model,
      AFS_EMBEDDING_URL: embeddings.baseUrl,
      AFS_EMBEDDING_KEY_SECRET: idOf(embeddings.apiKeySecret),
    }),
    POWERTOOLS_SERVICE_NAME: wiring.serviceName,
  };
  for (const name of Object.keys(environment)) {
    if (SECRET_VARIABLES.includes(name)) {
      throw new Error(
        `${name} would show in the template. Keep a model's key in Secrets Manager; the admin key is made there.`,
      );
    }
    if (name in own) throw new Error(`${name} is set by the construct. Use the prop for it, not environment.`);
  }
  const set = Object.entries(own).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return { ...environment, ...Object.fromEntries(set) };
}

/** The one secret that the worker reads: the key of the embedding server, which may be the chat model's. */
export function workerSecrets({ model, embeddings, environment = {} }: AgentFileStoreServiceProps): ISecret[] {
  if (!embeddings && !environment.AFS_EMBEDDING_MODEL) return [];
  const [url, chatUrl = 'https://api.openai.com'] = [
    embeddings?.baseUrl ?? environment.AFS_EMBEDDING_URL,
    model?.baseUrl,
  ];
  const isOtherServer =
    url && URL.canParse(url) && URL.canParse(chatUrl) && new URL(url).origin !== new URL(chatUrl).origin;
  const secret = embeddings?.apiKeySecret ?? (isOtherServer ? undefined : model?.apiKeySecret);
  return secret ? [secret] : [];
}

/** With a wrong default no tenant could be made, which would first show when a new user signs in. */
function checkDefaults(given: object): void {
  const settings = validate(tenantDefaults, given, 'tenantDefaults');
  if (Token.isUnresolved(JSON.stringify(settings))) return;
  checkPathsAndZone(settings);
  normalizeMounts(settings.mounts ?? []);
}

const SAMPLE_ROLE = 'arn:aws:iam::0:role/r';

/** The prefix is part of every tenant's session policy, so one that STS refuses would fail every request. */
function checkPrefix(prefix: string): void {
  if (Token.isUnresolved(prefix)) return;
  try {
    readConfig({ AFS_STORAGE: `s3://bucket/${prefix}`, AFS_TENANT_ROLE_ARN: SAMPLE_ROLE });
  } catch (cause) {
    const form = 'a folder path of at most 64 of A-Z, a-z, 0-9 and _ . / -, such as afs/';
    throw new Error(`prefix must be ${form}, so that it fits an IAM session policy.`, { cause });
  }
}

/** A value that would stop the function's start stops the synth instead, unless it is known only at deployment. */
export function functionEnvironment(props: AgentFileStoreServiceProps, wiring: Wiring): Record<string, string> {
  checkPrefix(resolveRetention(props).prefix);
  if (props.tenantDefaults) checkDefaults(props.tenantDefaults);
  const sample = buildVariables(props, { ...wiring, bucketName: 'bucket', tenantRoleArn: SAMPLE_ROLE });
  const checked = Object.entries(sample).filter(
    ([name]) => !/_SECRET$|^AFS_KMS_|^AFS_RATE_|^AFS_SCAN_|^POWERTOOLS_/.test(name),
  );
  // Only whether a model's key has a secret matters here, and the secret's id may be a token.
  const keys = Object.keys(sample).flatMap((name) =>
    /^AFS_(MODEL|EMBEDDING)_KEY_SECRET$/.test(name) ? [[name, 'id']] : [],
  );
  if (!checked.some(([, value]) => Token.isUnresolved(value))) readConfig(Object.fromEntries([...checked, ...keys]));
  return buildVariables(props, wiring);
}
