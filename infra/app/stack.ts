import { CfnOutput, Stack } from 'aws-cdk-lib';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { Key } from 'aws-cdk-lib/aws-kms';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { HostedZone } from 'aws-cdk-lib/aws-route53';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { type ISecret, Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import { AgentFileStoreService } from '../service.js';
import type { AgentFileStoreServiceProps } from '../service-props.js';
import type { Settings } from './settings.js';

const given = <T, R>(value: T | undefined, make: (value: T) => R): R | undefined =>
  value === undefined ? undefined : make(value);

function secretNamed(stack: Stack, id: string, name: string): ISecret {
  return name.startsWith('arn:')
    ? Secret.fromSecretCompleteArn(stack, id, name)
    : Secret.fromSecretNameV2(stack, id, name);
}

function toLogRetention(days: number): RetentionDays {
  if (days in RetentionDays) return days;
  throw new Error(`logDays must be one of ${Object.values(RetentionDays).filter(Number.isInteger).join(', ')}.`);
}

function buildProps(stack: Stack, settings: Settings): AgentFileStoreServiceProps {
  const { certificateArn = '', oidcAudience: audiences = [], oidcTenantClaim: tenantClaim = '' } = settings;
  return {
    // Most settings have the name and the form of their prop.
    ...settings,
    bucket: given(settings.bucket, (name) => Bucket.fromBucketName(stack, 'ExistingBucket', name)),
    encryptionKey: given(settings.kmsKeyArn, (arn) => Key.fromKeyArn(stack, 'Key', arn)),
    model: given(settings.model, (name) => ({
      name,
      baseUrl: settings.modelUrl,
      api: settings.modelApi,
      apiKeySecret: given(settings.modelSecret, (secret) => secretNamed(stack, 'ModelKey', secret)),
    })),
    embeddings: given(settings.embeddingModel, (model) => ({
      model,
      baseUrl: settings.embeddingUrl,
      apiKeySecret: given(settings.embeddingSecret, (secret) => secretNamed(stack, 'EmbeddingKey', secret)),
    })),
    oidc: given(settings.oidcIssuer, (issuer) => ({
      issuer,
      audiences,
      tenantClaim,
      algorithms: settings.oidcAlgorithms,
      root: settings.oidcRoot,
      scopes: settings.oidcScopes,
    })),
    domain: given(settings.domain, (name) => ({
      name,
      basePath: settings.basePath,
      certificate: Certificate.fromCertificateArn(stack, 'Certificate', certificateArn),
      // The record is given by its full name, so the zone's own name plays no part.
      hostedZone: given(settings.hostedZoneId, (hostedZoneId) =>
        HostedZone.fromHostedZoneAttributes(stack, 'Zone', { hostedZoneId, zoneName: name }),
      ),
    })),
    throttle: { rate: settings.throttleRate, burst: settings.throttleBurst },
    logRetention: given(settings.logDays, toLogRetention),
    alarmTopic: given(settings.alarmTopicArn, (arn) => Topic.fromTopicArn(stack, 'AlarmTopic', arn)),
  };
}

export class AgentFileStoreStack extends Stack {
  readonly service: AgentFileStoreService;

  constructor(scope: Construct, settings: Settings, bundleFolder?: string) {
    super(scope, settings.stackName ?? 'AgentFileStore', {
      description: 'Agent File Store: durable files for AI agents',
    });
    this.service = new AgentFileStoreService(this, 'Service', { ...buildProps(this, settings), bundleFolder });
    const { url, adminKey, bucket, api } = this.service;
    const readKey = `aws secretsmanager get-secret-value --region ${this.region} --secret-id ${adminKey.secretArn} --query SecretString --output text`;
    const outputs = {
      Url: url,
      BucketName: bucket.bucketName,
      AdminKeySecret: adminKey.secretArn,
      DomainTarget: api.domainName?.domainNameAliasDomainName,
      WorkerQueueArn: settings.bucket && this.service.worker?.queue.queueArn,
      NextCommand: `AFS_URL=${url} AFS_ADMIN_KEY=$(${readKey}) npm run doctor`,
    };
    for (const [name, value] of Object.entries(outputs)) if (value) new CfnOutput(this, name, { value });
  }
}
