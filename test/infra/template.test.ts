import { readFileSync } from 'node:fs';
import { App, Stack } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { describe, expect, it } from 'vitest';
import { allRoutes } from '../../functions/http/route-table.js';
import { createCdkApp } from '../../infra/app/app.js';
import { AgentFileStoreService, type AgentFileStoreServiceProps } from '../../infra/index.js';
import { scratchFolder } from '../support/backends.js';
import { bundleFolder } from '../support/builds.js';

const bundle = await bundleFolder();

const appWith = (context: Record<string, unknown>, env = {}) =>
  createCdkApp(env, { outdir: scratchFolder(), bundleFolder: bundle, context });

/** Throws on any finding of cdk-nag or of the CDK's validator. */
function synthesize({ app, stack }: ReturnType<typeof appWith>): Template {
  return Template.fromString(readFileSync(app.synth().getStackArtifact(stack.artifactId).templateFullPath, 'utf8'));
}

function construct(props: (stack: Stack) => AgentFileStoreServiceProps): Stack {
  const stack = new Stack(new App({ outdir: scratchFolder() }), 'Test');
  new AgentFileStoreService(stack, 'Service', { bundleFolder: bundle, ...props(stack) });
  return stack;
}

const propertiesOf = (template: Template, type: string) =>
  Object.values(template.findResources(type)).map(({ Properties }) => Properties);

describe('the default stack', () => {
  const template = synthesize(appWith({}));
  // If this id changes, an upgrade gives every deployment a new, empty bucket.
  const bucket = template.toJSON().Resources.ServiceBucket91D6FFCF;

  it('keeps its private, versioned bucket under the same logical id', () => {
    expect(bucket).toMatchObject({
      Type: 'AWS::S3::Bucket',
      DeletionPolicy: 'Retain',
      UpdateReplacePolicy: 'Retain',
      Properties: {
        VersioningConfiguration: { Status: 'Enabled' },
        PublicAccessBlockConfiguration: { BlockPublicPolicy: true, RestrictPublicBuckets: true },
      },
    });
    expect(bucket.Properties.BucketName).toBeUndefined();
  });

  it('expires old versions and records, and never a present file, draft, tenant or key', () => {
    const rules: {
      Prefix: string;
      ExpirationInDays?: number;
      TagFilters?: { Value: string }[];
      NoncurrentVersionExpiration?: { NoncurrentDays: number };
    }[] = bucket.Properties.LifecycleConfiguration.Rules;
    const summary = rules.map(({ Prefix, TagFilters, ExpirationInDays, NoncurrentVersionExpiration: old }) =>
      [Prefix, TagFilters?.[0]?.Value, ExpirationInDays, old && `old ${old.NoncurrentDays}`].filter(Boolean).join(' '),
    );
    expect(summary).toEqual([
      ...['files/ old 30', 'draft/ old 30', 'state/ old 1', 'cache/ old 1', 'control/ old 1'],
      ...['state/ receipt 30', 'state/ change 90', 'state/ session 30', 'state/ link 31'],
      ...['cache/ 30', 'control/tokens/ 2'],
    ]);
  });

  it('streams every route of the table to an arm64 function on Node 24', async () => {
    const resources = template.findResources('AWS::ApiGateway::Resource');
    const pathOf = (id?: string): string => {
      const resource = resources[id ?? '']?.Properties;
      return resource ? `${pathOf(resource.ParentId.Ref)}/${resource.PathPart}` : '';
    };
    const served = propertiesOf(template, 'AWS::ApiGateway::Method')
      .filter(({ HttpMethod, Integration }) => HttpMethod === 'ANY' && Integration.ResponseTransferMode === 'STREAM')
      .map(({ ResourceId }) => new RegExp(`^${pathOf(ResourceId.Ref).replace('{proxy+}', '.+') || '/'}$`));
    expect((await allRoutes()).filter(({ path }) => !served.some((pattern) => pattern.test(path)))).toEqual([]);
    template.resourceCountIs('AWS::Lambda::Permission', 1);
    template.hasResourceProperties('AWS::Lambda::Function', { Runtime: 'nodejs24.x', Architectures: ['arm64'] });
    template.hasResourceProperties('AWS::ApiGateway::RestApi', { EndpointConfiguration: { Types: ['REGIONAL'] } });
  });

  it('gives the URL and the next command', () => {
    const { Outputs } = template.toJSON();
    expect(Object.keys(Outputs)).toEqual(['Url', 'BucketName', 'AdminKeySecret', 'NextCommand']);
    expect(Outputs.Url.Value['Fn::Join'][1].at(-1)).toEqual({ Ref: expect.stringContaining('Stage') });
    expect(JSON.stringify(Outputs.NextCommand)).toContain('npm run doctor');
  });
});

it('takes every option from the context or the environment, and still passes its checks', () => {
  const arn = (service: string, rest: string) => `arn:aws:${service}:eu-west-1:123456789012:${rest}`;
  const id = '11111111-2222-3333-4444-555555555555';
  const context = {
    ...{ bucket: 'existing-bucket', prefix: 'afs', kmsKeyArn: arn('kms', `key/${id}`), reservedConcurrency: '20' },
    ...{
      domain: 'files.example.com',
      certificateArn: arn('acm', `certificate/${id}`),
      basePath: 'store',
      hostedZoneId: 'Z123456',
    },
    ...{
      oidcIssuer: 'https://id.example.com/',
      oidcAudience: 'web',
      oidcTenantClaim: 'org',
      oidcRoot: 'users/{sub}',
      logDays: '90',
    },
    ...{ webAclArn: arn('wafv2', `regional/webacl/acl/${id}`), alarmTopicArn: arn('sns', 'alarms') },
  };
  const env = { AFS_DEPLOY_MODEL: 'm', AFS_DEPLOY_MODEL_SECRET: 'model-key', OPENAI_API_KEY: 'sk-local-secret' };
  const template = synthesize(appWith(context, env));
  template.resourceCountIs('AWS::S3::Bucket', 0);
  template.resourceCountIs('AWS::WAFv2::WebACLAssociation', 1);
  template.hasResourceProperties('AWS::Route53::RecordSet', { Name: 'files.example.com.' });
  template.hasOutput('Url', { Value: 'https://files.example.com/store' });
  template.allResourcesProperties('AWS::CloudWatch::Alarm', { AlarmActions: [context.alarmTopicArn] });
  const Variables = {
    AFS_STORAGE: 's3://existing-bucket/afs/',
    AFS_KMS_KEY_ARN: context.kmsKeyArn,
    AFS_MODEL_KEY_SECRET: 'model-key',
    AFS_OIDC_TENANT_CLAIM: 'org',
    AFS_OIDC_ROOT: 'users/{sub}',
  };
  template.hasResourceProperties('AWS::Lambda::Function', {
    ReservedConcurrentExecutions: 20,
    Environment: { Variables },
  });
  for (const { PolicyDocument } of propertiesOf(template, 'AWS::IAM::Policy')) {
    expect(PolicyDocument.Statement).toContainEqual(expect.objectContaining({ Resource: context.kmsKeyArn }));
  }
  expect(JSON.stringify(template.toJSON())).not.toMatch(/sk-local-secret|resolve:secretsmanager/);
});

it('encrypts a new bucket with a given key, opens it to the console and the CORS origins, and serves the given roots', () => {
  const corsOrigins = ['https://app.example.com'];
  const apiId = { Ref: Match.stringLikeRegexp('Api') };
  const gatewayOrigin = {
    'Fn::Join': ['', Match.arrayWith(['https://', apiId, Match.stringLikeRegexp('execute-api')])],
  };
  const stack = construct((scope) => ({
    encryptionKey: new Key(scope, 'Key'),
    corsOrigins,
    routeRoots: ['/', '/mcp'],
  }));
  const template = Template.fromStack(stack);
  template.hasResourceProperties('AWS::S3::Bucket', {
    BucketEncryption: { ServerSideEncryptionConfiguration: [Match.objectLike({ BucketKeyEnabled: true })] },
    CorsConfiguration: { CorsRules: [Match.objectLike({ AllowedOrigins: [gatewayOrigin, ...corsOrigins] })] },
  });
  template.resourceCountIs('AWS::ApiGateway::Method', 4);
});

it('fails the synth on a finding that is not acknowledged', () => {
  const made = appWith({});
  new Bucket(made.stack, 'Careless');
  expect(() => synthesize(made)).toThrow(/AwsSolutions-S1|Validation failed/);
});

it("gives the function the embedding model, and the right to read that model's key", () => {
  const context = {
    embeddingModel: 'small',
    embeddingUrl: 'https://models.example.com/v1',
    embeddingSecret: 'its-key',
  };
  const template = synthesize(appWith(context));
  const Variables = {
    AFS_EMBEDDING_MODEL: 'small',
    AFS_EMBEDDING_URL: 'https://models.example.com/v1',
    AFS_EMBEDDING_KEY_SECRET: 'its-key',
  };
  template.hasResourceProperties('AWS::Lambda::Function', { Environment: { Variables } });
  expect(JSON.stringify(propertiesOf(template, 'AWS::IAM::Policy'))).toContain('secret:its-key');
});

it.each([
  [{ domain: 'files.example.com' }, 'domain needs certificateArn'],
  [{ retentionDays: 'long' }, 'retentionDays'],
  [{ maxOldVersions: 101 }, 'maxOldVersions must be a whole number from 1 to 100'],
  [{ model: 'm', modelSecret: 'sk-abc' }, 'not the key itself'],
  [{ embeddingUrl: 'https://models.example.com/v1' }, 'embeddingUrl needs embeddingModel'],
  [{ embeddingModel: 'e' }, 'AFS_EMBEDDING_MODEL is not valid'],
  [{ environment: '{"AFS_EMBEDDING_KEY": "sk-abc"}' }, 'would show in the template'],
  [{ environment: '{"OPENAI_API_KEY": "sk-abc"}' }, 'would show in the template'],
  [{ corsOrigins: 'app.example.com' }, 'AFS_CORS_ORIGINS is not valid'],
  [{ logDays: '31' }, 'logDays must be one of'],
])('refuses %j before anything is deployed', (context, message) => {
  expect(() => appWith(context)).toThrow(message);
});

describe('rate limits', () => {
  const tenantDefaults = { requestsPerMinute: 600 };

  it('get a table only when asked, which the function may update and nothing more', () => {
    Template.fromStack(construct(() => ({}))).resourceCountIs('AWS::DynamoDB::Table', 0);
    const template = synthesize(appWith({ rateLimits: 'true', tenantDefaults: JSON.stringify(tenantDefaults) }));
    expect(propertiesOf(template, 'AWS::DynamoDB::Table')).toMatchObject([
      { KeySchema: [{ AttributeName: 'key' }], TimeToLiveSpecification: { AttributeName: 'expire' } },
    ]);
    expect(JSON.stringify(propertiesOf(template, 'AWS::IAM::Policy')).match(/dynamodb:[\w*]+/g)).toEqual([
      'dynamodb:UpdateItem',
    ]);
    expect(propertiesOf(template, 'AWS::Lambda::Function')[0].Environment.Variables).toMatchObject({
      AFS_RATE_TABLE: { Ref: expect.stringContaining('RateTable') },
      AFS_TENANT_DEFAULTS: JSON.stringify(tenantDefaults),
    });
  });

  it('are refused as a default if they are not valid, or there is no table', () => {
    expect(() => construct(() => ({ tenantDefaults }))).toThrow('Set rateLimits too');
    expect(() => construct(() => ({ rateLimits: true, tenantDefaults: { requestsPerMinute: 0 } }))).toThrow(
      'requestsPerMinute',
    );
    expect(() => construct(() => ({ tenantDefaults: { timeZone: 'Paris' } }))).toThrow('no IANA time zone');
    expect(() => construct(() => ({ tenantDefaults: { mounts: [{ path: '', tenant: 'docs' }] } }))).toThrow('a path');
  });
});
