import type { Construct } from 'constructs';
import { z } from 'zod';
import { tenantDefaults } from '../../common/contract/tenants.js';
import type { Environment } from '../../common/environment.js';
import { tryParseJson } from '../../common/parse-json.js';
import { validate } from '../../common/validate.js';
import { MODEL_API_NAMES } from '../../functions/agent/models/apis.js';

const text = z.string().trim();
const count = z.coerce.number().int().min(1);
const list = z.preprocess((value) => (typeof value === 'string' ? value.match(/[^\s,]+/g) : value), z.array(text));
const arn = (service: string) => text.regex(new RegExp(`^arn:[\\w-]+:${service}:`), `must be an ARN of ${service}`);
const secret = text.regex(/^(?!sk-)/, 'must be the name or ARN of a secret in Secrets Manager, not the key itself');

const schema = z
  .object({
    stackName: text,
    bucket: text,
    prefix: text,
    kmsKeyArn: arn('kms'),
    retentionDays: count,
    maxOldVersions: count,
    sessionDays: count,
    model: text,
    modelSecret: secret,
    modelUrl: text,
    modelApi: z.enum(MODEL_API_NAMES),
    embeddingModel: text,
    embeddingUrl: text,
    embeddingSecret: secret,
    oidcIssuer: text,
    oidcAudience: list,
    oidcTenantClaim: text,
    oidcAlgorithms: list,
    oidcRoot: text,
    oidcScopes: list,
    domain: text,
    certificateArn: arn('acm'),
    basePath: text,
    hostedZoneId: text,
    corsOrigins: list,
    webAclArn: arn('wafv2'),
    throttleRate: count,
    throttleBurst: count,
    rateLimits: z.preprocess(parsedIfJson, z.boolean()),
    tenantDefaults: z.preprocess(parsedIfJson, tenantDefaults),
    worker: z.preprocess(parsedIfJson, z.boolean()),
    workerConcurrency: count.min(2).max(1000),
    ocrLanguages: list,
    reservedConcurrency: count,
    memoryMb: count,
    logDays: count,
    alarmTopicArn: arn('sns'),
    environment: z.preprocess(parsedIfJson, z.record(z.string(), z.string())),
  })
  .partial();

export type Settings = z.output<typeof schema>;

type Name = keyof Settings;

/** A setting on the left is of no use without those on the right. */
const NEEDS: [Name[], Name[]][] = [
  [['modelSecret', 'modelUrl', 'modelApi'], ['model']],
  [['embeddingUrl', 'embeddingSecret'], ['embeddingModel']],
  [
    ['oidcIssuer', 'oidcAudience', 'oidcTenantClaim', 'oidcAlgorithms', 'oidcRoot', 'oidcScopes'],
    ['oidcIssuer', 'oidcAudience', 'oidcTenantClaim'],
  ],
  [
    ['domain', 'certificateArn', 'basePath', 'hostedZoneId'],
    ['domain', 'certificateArn'],
  ],
];

function parsedIfJson(value: unknown): unknown {
  return typeof value === 'string' ? tryParseJson(value, value) : value;
}

/** Their own prefix keeps a developer's local variables, such as `AFS_STORAGE`, out of a deployment. */
const variableFor = (name: string): string => `AFS_DEPLOY_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

/** Each setting comes from the CDK's context (`-c modelUrl=...`), or else from `AFS_DEPLOY_MODEL_URL`. */
export function readSettings(scope: Construct, env: Environment): Settings {
  const given = Object.keys(schema.shape)
    .map((name) => [name, scope.node.tryGetContext(name) ?? env[variableFor(name)]])
    .filter(([, value]) => value !== undefined && value !== '');
  const settings = validate(schema, Object.fromEntries(given), 'deployment settings', 'docs/deploy.md lists them.');
  for (const [names, needed] of NEEDS) {
    const name = names.find((one) => one in settings);
    const missing = needed.find((one) => !(one in settings));
    if (name && missing)
      throw new Error(`${name} needs ${missing} too. Pass -c ${missing}=... or set ${variableFor(missing)}.`);
  }
  return settings;
}
