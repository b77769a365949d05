import type { Secret } from '../common/environment.js';
import {
  badVariable,
  DEFAULT_STORAGE,
  type Environment,
  readChoice,
  readInteger,
  readText,
} from '../common/environment.js';
import { AfsError } from '../common/errors.js';
import { LIMITS } from '../common/limits.js';
import { tryParseJson } from '../common/parse-json.js';
import { isNameable, prefixOf } from '../common/paths.js';
import { type ChatConfig, type EmbeddingConfig, readChatConfig, readEmbeddingConfig } from './agent/config.js';
import type { BucketConfig } from './aws/bucket-storage.js';
import { storedSecret } from './aws/stored-secret.js';
import { LOG_LEVELS, type LogLevel } from './core/log.js';
import { LANGUAGES_FORM, parseLanguages } from './documents/ocr/languages.js';
import { DEFAULT_RETENTION_DAYS, MAX_VERSION_CAP } from './storage/retention.js';
import { looksLikeJwt, parseCredential } from './tenants/credentials.js';
import { isTrustedUrl, type OidcConfig, readOidcConfig } from './tenants/oidc-config.js';

export type StorageConfig = ({ kind: 's3' } & BucketConfig) | { kind: 'disk'; folder: string } | { kind: 'memory' };

export interface Config {
  storage: StorageConfig;
  adminKey: Secret;
  host: string;
  port: number;
  requestMs: number;
  /** How long a replaced version is kept, where the service itself prunes. */
  retentionDays: number;
  /** How many old versions of a file are kept, where the service itself prunes. Absent for no cap. */
  maxOldVersions?: number;
  /** How long the id of an erased tenant cannot be used again. */
  idReuseSeconds: number;
  /** The DynamoDB table in which all instances count requests. Without it, each counts in its own memory. */
  rateTable?: string;
  /** The settings that a new tenant starts with. `checkedDefaults` checks them, since a cold start must not load zod. */
  tenantDefaults?: object;
  /** Whether a worker indexes ahead and sends webhooks. */
  hasWorker: boolean;
  /** The SQS queue from which the worker takes scans. The local server has one of its own. */
  scanQueueUrl?: string;
  /** Tesseract's codes. With none, OCR is off. */
  ocrLanguages: string[];
  oidc?: OidcConfig;
  /** The service's address as callers know it, where a proxy hides that. It has no final slash. */
  publicUrl?: string;
  corsOrigins: string[];
  /** The origins of presigned URLs, which the console must be allowed to reach. */
  storageOrigins: string[];
  logLevel: LogLevel;
  chat: ChatConfig;
  embeddings?: EmbeddingConfig;
}

/**
 * An upload URL of S3 cannot be revoked, and S3 checks its expiry only when the upload begins. So an erased id rests
 * for a URL's longest life, and then for a day, in which 5 GiB arrive at half a megabit a second.
 */
const S3_ID_REUSE_SECONDS = LIMITS.transferUrlSeconds + 86_400;

/** Reads every variable, and throws with the name of the first that is wrong. */
export function readConfig(env: Environment): Config {
  const storage = readStorage(env);
  if (storage.kind !== 's3' && readText(env, 'AFS_TENANT_ROLE_ARN')) {
    throw badVariable('AFS_TENANT_ROLE_ARN', 'left unset unless AFS_STORAGE names a bucket');
  }
  const logLevel = LOG_LEVELS.find((level) => level === (readText(env, 'AFS_LOG_LEVEL') ?? 'info'));
  if (!logLevel) throw badVariable('AFS_LOG_LEVEL', 'info, error or silent');
  const secretIn = (name: string) => {
    const id = readText(env, name);
    return id ? storedSecret(id) : undefined;
  };
  const chat = readChatConfig(env, secretIn('AFS_MODEL_KEY_SECRET'));
  const hasWorker = readChoice(env, 'AFS_WORKER', ['true', 'false']) !== 'false';
  return {
    storage,
    adminKey: readAdminKey(env),
    host: readText(env, 'HOST') ?? '127.0.0.1',
    port: readInteger(env, 'PORT', 8787, 0, 65_535),
    requestMs: readInteger(env, 'AFS_REQUEST_TIMEOUT_MS', LIMITS.requestMs, 100, 900_000),
    retentionDays: readInteger(env, 'AFS_RETENTION_DAYS', DEFAULT_RETENTION_DAYS, 1, 36_500),
    maxOldVersions: readInteger(env, 'AFS_MAX_OLD_VERSIONS', 0, 1, MAX_VERSION_CAP) || undefined,
    idReuseSeconds: Math.max(
      readInteger(env, 'AFS_ID_REUSE_SECONDS', 0, 0, 31_536_000),
      storage.kind === 's3' ? S3_ID_REUSE_SECONDS : 0,
    ),
    rateTable: readText(env, 'AFS_RATE_TABLE'),
    tenantDefaults: readTenantDefaults(env),
    hasWorker,
    scanQueueUrl: hasWorker ? readText(env, 'AFS_SCAN_QUEUE_URL') : undefined,
    ocrLanguages: readOcrLanguages(env),
    oidc: readOidcConfig(env),
    publicUrl: readPublicUrl(env),
    corsOrigins: readOrigins(env),
    storageOrigins: storageOrigins(env),
    logLevel,
    chat,
    embeddings: readEmbeddingConfig(env, chat, secretIn('AFS_EMBEDDING_KEY_SECRET')),
  };
}

const ADMIN_KEY_FORM = "20 or more ASCII characters, without spaces, and neither a tenant's key nor a JWT";

const isAdminKey = (key: string): boolean => /^[!-~]{20,}$/.test(key) && !parseCredential(key) && !looksLikeJwt(key);

function readAdminKey(env: Environment): Secret {
  const given = readText(env, 'AFS_ADMIN_KEY');
  if (given !== undefined && !isAdminKey(given)) throw badVariable('AFS_ADMIN_KEY', ADMIN_KEY_FORM);
  const secretId = readText(env, 'AFS_ADMIN_KEY_SECRET');
  if (!secretId) return async () => given;
  if (given) throw badVariable('AFS_ADMIN_KEY_SECRET', 'left unset when AFS_ADMIN_KEY is set');
  const stored = storedSecret(secretId);
  return async () => {
    const key = await stored();
    if (key !== undefined && isAdminKey(key)) return key;
    throw new AfsError('unavailable', `The admin key in Secrets Manager must be ${ADMIN_KEY_FORM}. Store another.`);
  };
}

function readTenantDefaults(env: Environment): object | undefined {
  const text = readText(env, 'AFS_TENANT_DEFAULTS');
  if (text === undefined) return undefined;
  const settings = text.startsWith('{') && tryParseJson(text);
  if (settings) return settings;
  throw badVariable('AFS_TENANT_DEFAULTS', 'a JSON object of settings, such as {"requestsPerMinute": 600}');
}

function readOcrLanguages(env: Environment): string[] {
  try {
    return parseLanguages(readText(env, 'AFS_OCR_LANGUAGES'));
  } catch {
    throw badVariable('AFS_OCR_LANGUAGES', LANGUAGES_FORM);
  }
}

function readPublicUrl(env: Environment): string | undefined {
  const url = readText(env, 'AFS_PUBLIC_URL')?.replace(/\/+$/, '');
  if (url === undefined || (isTrustedUrl(url) && !/[^!-~]|["\\?#]/.test(url))) return url;
  throw badVariable('AFS_PUBLIC_URL', "the service's https URL, in ASCII and with no query");
}

function readOrigins(env: Environment): string[] {
  const origins = readText(env, 'AFS_CORS_ORIGINS')?.match(/[^\s,]+/g) ?? [];
  const isOrigin = (text: string) => URL.canParse(text) && new URL(text).origin === text && !text.includes('*');
  if (origins.every((origin) => origin === '*' || isOrigin(origin))) return origins;
  throw badVariable('AFS_CORS_ORIGINS', '* or a list of origins such as https://app.example.com, with no final slash');
}

function readTenantRole(env: Environment, prefix: string): BucketConfig['tenantRole'] {
  const roleArn = readText(env, 'AFS_TENANT_ROLE_ARN');
  if (!roleArn) return undefined;
  if (!/^arn:[\w-]+:iam:/.test(roleArn)) throw badVariable('AFS_TENANT_ROLE_ARN', 'the ARN of an IAM role');
  // The prefix stands eight times in a session policy, which holds 2,048 characters and takes * and ? as wildcards.
  if (!/^[\w./-]{0,64}$/.test(prefix)) {
    throw badVariable(
      'AFS_STORAGE',
      'a bucket with a prefix of at most 64 of A-Z, a-z, 0-9 and _ . / -, to use a tenant role',
    );
  }
  return { roleArn, keyArn: readText(env, 'AFS_KMS_KEY_ARN') };
}

function readStorage(env: Environment): StorageConfig {
  const storage = readText(env, 'AFS_STORAGE') ?? DEFAULT_STORAGE;
  if (storage === 'memory:') return { kind: 'memory' };
  // One letter before the colon is a Windows drive.
  if (!/^[a-z][a-z0-9+.-]+:/i.test(storage)) return { kind: 'disk', folder: storage };
  const [, bucket, prefix = ''] = /^s3:\/\/([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])(?:\/(.*?)\/?)?$/.exec(storage) ?? [];
  // S3 keys hold 1,024 bytes, and a path may take 800 of them.
  if (!bucket || (prefix !== '' && !isNameable(prefix)) || Buffer.byteLength(prefix) > 128) {
    throw badVariable('AFS_STORAGE', 's3://bucket, s3://bucket/prefix (128 bytes at most), a folder, or memory:');
  }
  const endpoint = readText(env, 'AWS_ENDPOINT_URL_S3');
  if (endpoint !== undefined && !(/^https?:\/\//.test(endpoint) && URL.canParse(endpoint))) {
    throw badVariable('AWS_ENDPOINT_URL_S3', 'an http or https URL');
  }
  return {
    kind: 's3',
    bucket,
    prefix: prefixOf(prefix),
    timeoutMs: readInteger(env, 'AFS_S3_TIMEOUT_MS', 5000, 50, 300_000),
    tenantRole: readTenantRole(env, prefix),
  };
}

/** Where presigned URLs lead, by the AWS SDK's rules. Over a folder they lead to the service itself. */
function storageOrigins(env: Environment): string[] {
  const bucket = /^s3:\/\/([a-z0-9.-]+)/.exec(readText(env, 'AFS_STORAGE') ?? '')?.[1];
  if (!bucket) return [];
  const endpoint = readText(env, 'AWS_ENDPOINT_URL_S3') ?? readText(env, 'AWS_ENDPOINT_URL');
  if (endpoint) return [new URL(endpoint).origin];
  const region = readText(env, 'AWS_REGION');
  // The region is then in a profile, which only the SDK reads.
  if (!region) return ['https://*.amazonaws.com'];
  const host = `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  // A name with a dot does not fit the wildcard certificate, so it goes in the path.
  return [bucket.includes('.') ? `https://${host}` : `https://${bucket}.${host}`];
}
