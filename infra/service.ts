import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Duration, Stack } from 'aws-cdk-lib';
import type { RestApi } from 'aws-cdk-lib/aws-apigateway';
import type { Alarm, Dashboard } from 'aws-cdk-lib/aws-cloudwatch';
import type { Table } from 'aws-cdk-lib/aws-dynamodb';
import type { Role } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { LIMITS } from '../common/limits.js';
import { grantBedrockModels } from './bedrock-access.js';
import { allowTransfers, createBuckets } from './buckets.js';
import { BUNDLE_FOLDER } from './bundle-folder.js';
import { functionEnvironment, workerSecrets } from './function-environment.js';
import { resolveRetention } from './lifecycle-rules.js';
import { createMonitoring } from './monitoring.js';
import { createLanguageLayers } from './ocr-languages.js';
import { createRateTable } from './rate-table.js';
import { createRestApi } from './rest-api.js';
import { createRoles } from './roles.js';
import type { AgentFileStoreServiceProps } from './service-props.js';
import { BucketWorker, createScanQueue } from './worker.js';

/** The longest chat turn, and a minute to save it. */
const TIMEOUT = Duration.seconds(LIMITS.turnMs / 1000 + 60);
const ONE_VCPU_MB = 1769;

/** The whole service: a bucket, a function behind a streaming REST API, a worker, the admin key, alarms and a dashboard. */
export class AgentFileStoreService extends Construct {
  /** Without a final slash, as `AFS_URL` takes it. */
  readonly url: string;
  readonly bucket: IBucket;
  /** Absent with an existing bucket. */
  readonly accessLogs?: IBucket;
  /** Present with `rateLimits`. */
  readonly rateTable?: Table;
  readonly adminKey: Secret;
  readonly functionRole: Role;
  readonly tenantRole: Role;
  readonly handler: LambdaFunction;
  /** Absent with `worker: false`. */
  readonly worker?: BucketWorker;
  readonly api: RestApi;
  readonly alarms: Alarm[];
  readonly dashboard: Dashboard;

  constructor(scope: Construct, id: string, props: AgentFileStoreServiceProps = {}) {
    super(scope, id);
    const { bundleFolder = BUNDLE_FOLDER, model, embeddings, domain, worker = true } = props;
    if (!existsSync(join(bundleFolder, 'lambda.mjs'))) {
      throw new Error(`${bundleFolder} holds no lambda.mjs. Run "npm run bundle", or set bundleFolder.`);
    }
    if (worker && !existsSync(join(bundleFolder, 'worker.mjs'))) {
      throw new Error(`${bundleFolder} holds no worker.mjs. Run "npm run bundle", or set worker to false.`);
    }
    const storage = props.bucket ? { bucket: props.bucket, accessLogs: undefined } : createBuckets(this, props);
    this.bucket = storage.bucket;
    this.accessLogs = storage.accessLogs;
    this.adminKey = new Secret(this, 'AdminKey', {
      description: "Agent File Store's admin key. A new value takes effect within 30 seconds.",
      generateSecretString: { passwordLength: 48, excludePunctuation: true },
    });

    const key = props.encryptionKey ?? this.bucket.encryptionKey;
    const secrets = [this.adminKey, model?.apiKeySecret, embeddings?.apiKeySecret].filter((it) => it !== undefined);
    const reach = { bucket: this.bucket, prefix: resolveRetention(props).prefix, key, secrets };
    const roles = createRoles(this, reach);
    this.functionRole = roles.functionRole;
    this.tenantRole = roles.tenantRole;
    grantBedrockModels(this.functionRole, props);
    if (props.rateLimits) this.rateTable = createRateTable(this, this.functionRole);
    else if (props.tenantDefaults?.requestsPerMinute !== undefined) {
      throw new Error(
        'tenantDefaults sets requestsPerMinute, which Lambda cannot count without a table. Set rateLimits too.',
      );
    }

    const serviceName = `${Stack.of(this).stackName}-${id}`;
    const logGroup = new LogGroup(this, 'Logs', { retention: props.logRetention ?? RetentionDays.ONE_MONTH });
    logGroup.grantWrite(this.functionRole);
    const scanQueue = worker ? createScanQueue(this) : undefined;
    scanQueue?.grant(this.functionRole, 'sqs:SendMessage');
    const shared = {
      layers: createLanguageLayers(this, props.ocrLanguages),
      code: Code.fromAsset(bundleFolder),
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      // Lambda shares out the processor by memory, and the time limits of searches and conversions are by the clock.
      memorySize: props.memoryMb ?? ONE_VCPU_MB,
      logGroup,
      environment: functionEnvironment(props, {
        bucketName: this.bucket.bucketName,
        tenantRoleArn: this.tenantRole.roleArn,
        keyArn: key?.keyArn,
        adminSecretArn: this.adminKey.secretArn,
        serviceName,
        rateTableName: this.rateTable?.tableName,
        scanQueueUrl: scanQueue?.queueUrl,
      }),
    };
    this.handler = new LambdaFunction(this, 'Function', {
      ...shared,
      handler: 'lambda.handler',
      timeout: TIMEOUT,
      reservedConcurrentExecutions: props.reservedConcurrency,
      role: this.functionRole,
    });
    if (scanQueue) {
      this.worker = new BucketWorker(this, 'Worker', {
        ...reach,
        secrets: workerSecrets(props),
        ownsBucket: !props.bucket,
        tenantRole: this.tenantRole,
        shared,
        scanQueue,
        concurrency: props.workerConcurrency,
      });
    }

    this.api = createRestApi(this, this.handler, TIMEOUT, props);
    // Only a bucket that was made here has access logs. One that was given is left as it is.
    if (storage.accessLogs) allowTransfers(storage.bucket, this.api, props);
    this.url = domain
      ? [`https://${domain.name}`, domain.basePath].filter(Boolean).join('/')
      : this.api.url.replace(/\/$/, '');
    const watched = { api: this.api, handler: this.handler, serviceName, topic: props.alarmTopic, worker: this.worker };
    ({ alarms: this.alarms, dashboard: this.dashboard } = createMonitoring(this, watched));
  }
}
