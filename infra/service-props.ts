import type { ICertificate } from 'aws-cdk-lib/aws-certificatemanager';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IHostedZone } from 'aws-cdk-lib/aws-route53';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { TenantSettings } from '../common/contract/tenants.js';
import type { ModelApi } from '../functions/agent/models/apis.js';

export interface ModelProps {
  /** The model that chat uses unless a request names another. */
  name: string;
  /** Holds the API key. Leave it out for a server that needs none. */
  apiKeySecret?: ISecret;
  /** Default: OpenAI's. */
  baseUrl?: string;
  /** Default: `bedrock` for a Bedrock model's id with no URL or secret, `responses` for OpenAI, and otherwise `chat`. */
  api?: ModelApi;
}

export interface EmbeddingProps {
  /** The model with which ranked search also finds passages by meaning. */
  model: string;
  /** An OpenAI-compatible server. Default: the chat model's. */
  baseUrl?: string;
  /** Holds the API key. Default: the chat model's, if the server is the same. */
  apiKeySecret?: ISecret;
}

export interface DomainProps {
  name: string;
  /** In the stack's own region. */
  certificate: ICertificate;
  /** Gets an alias record. Without it, point the name at the output `DomainTarget` yourself. */
  hostedZone?: IHostedZone;
  basePath?: string;
}

export interface OidcProps {
  issuer: string;
  audiences: string[];
  /** The claim that names the tenant. Users must not be able to set it themselves. */
  tenantClaim: string;
  /** Default: RS256 and ES256. */
  algorithms?: string[];
  /** What MCP clients are told to ask the issuer for. Entra needs one. */
  scopes?: string[];
  /** The directory that a user sees as the top, such as `users/{sub}`. Default: all of the tenant's files. */
  root?: string;
}

export interface RetentionProps {
  /** How long a replaced or deleted version of a file is kept. Default 30. */
  retentionDays?: number;
  /** How many of a file's old versions are kept once they are a day old, from 1 to 100. Default: all. */
  maxOldVersions?: number;
  /** How long an idle chat session is kept. Default 30. */
  sessionDays?: number;
  /** Keeps everything under this folder of the bucket, such as `afs/`. At most 64 of A-Z, a-z, 0-9 and `_./-`. */
  prefix?: string;
}

export interface AgentFileStoreServiceProps extends RetentionProps {
  /** Used as it is: its versioning, lifecycle rules and CORS are its owner's to set. Default: a new bucket. */
  bucket?: IBucket;
  /** Encrypts a new bucket, or names the key of an existing one. Default: S3's own keys. */
  encryptionKey?: IKey;
  /** Without it, everything but chat works. */
  model?: ModelProps;
  /** Without it, ranked search goes by words alone. */
  embeddings?: EmbeddingProps;
  oidc?: OidcProps;
  domain?: DomainProps;
  /** The origins whose pages may call the API and use its upload and download URLs. */
  corsOrigins?: string[];
  /** A regional WAF web ACL. */
  webAclArn?: string;
  /** Requests a second, over all tenants. Default 200, with bursts of 400. */
  throttle?: { rate?: number; burst?: number };
  /** Makes the DynamoDB table in which instances count requests together. `requestsPerMinute` needs it. */
  rateLimits?: boolean;
  /** The settings that a new tenant starts with, also one that a JWT makes. */
  tenantDefaults?: TenantSettings;
  /** `false` leaves out the queues and the function that index ahead, read scans and send webhooks. Default true. */
  worker?: boolean;
  /** How many batches the worker handles at once, and how many scans, from 2 to 1,000. Default 4. */
  workerConcurrency?: number;
  /**
   * Tesseract's codes for the languages of scans. Default: `['eng']`. `['none']` switches OCR off. Any other needs its
   * package, such as `@tesseract.js-data/deu`, to be installed.
   */
  ocrLanguages?: string[];
  reservedConcurrency?: number;
  /** Default 1,769, at which Lambda gives one whole vCPU. */
  memoryMb?: number;
  /** Default: one month. */
  logRetention?: RetentionDays;
  /** Told when an alarm goes off or clears. */
  alarmTopic?: ITopic;
  /** Further variables for the function. Secrets are refused. */
  environment?: Record<string, string>;
  /** The function's built code. Default: the bundle in this package. */
  bundleFolder?: string;
  /** The paths that API Gateway passes on, each with all below it. Default: every path. */
  routeRoots?: string[];
}
