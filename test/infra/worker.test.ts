import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { Bucket, EventType } from 'aws-cdk-lib/aws-s3';
import { SqsDestination } from 'aws-cdk-lib/aws-s3-notifications';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { expect, it, vi } from 'vitest';
import { SCAN_TIMES } from '../../functions/events/scan-worker.js';
import { AgentFileStoreService } from '../../infra/index.js';
import { scratchFolder } from '../support/backends.js';
import { bundleFolder } from '../support/builds.js';

const bundle = await bundleFolder();
// The CDK's validator is slow, and would only warn here. In template.test.ts its findings fail the test.
vi.stubEnv('CDK_VALIDATION', 'false');

/** `Template` refuses resources that depend on each other in a circle. */
function templateOf(props = (_: Stack) => ({}), then = (_: AgentFileStoreService) => {}) {
  const stack = new Stack(
    new App({ outdir: scratchFolder(), context: { 'aws:cdk:disable-asset-staging': true } }),
    'Test',
  );
  then(new AgentFileStoreService(stack, 'Service', { bundleFolder: bundle, ...props(stack) }));
  const template = Template.fromStack(stack);
  const named = (type: string, name: string) =>
    Object.entries(template.findResources(type)).find(([id]) => id.includes(name))?.[1];
  const warnings = () => Annotations.fromStack(stack).findWarning('*', Match.stringLikeRegexp('not connected'));
  return { template, named, warnings };
}

it('has the bucket report files alone to a queue, whose failures end in a second one with an alarm', () => {
  const { template, named } = templateOf(() => ({ prefix: 'afs', workerConcurrency: 7 }));
  const bucket = named('AWS::S3::Bucket', 'ServiceBucket');
  const Filter = { S3Key: { Rules: [{ Name: 'prefix', Value: 'afs/files/' }] } };
  expect(bucket.Properties.NotificationConfiguration.QueueConfigurations).toMatchObject([
    { Event: 's3:ObjectCreated:*', Filter },
    { Event: 's3:ObjectRemoved:*', Filter },
  ]);
  expect(bucket.DependsOn).toEqual([expect.stringContaining('WorkerQueuePolicy')]);
  template.resourceCountIs('AWS::Lambda::Function', 2);
  template.hasResourceProperties('AWS::Lambda::EventSourceMapping', {
    FunctionResponseTypes: ['ReportBatchItemFailures'],
    ScalingConfig: { MaximumConcurrency: 7 },
  });
  const queue = named('AWS::SQS::Queue', 'WorkerQueue').Properties;
  const gathering = named('AWS::Lambda::EventSourceMapping', 'Batches').Properties.MaximumBatchingWindowInSeconds;
  expect(queue.VisibilityTimeout).toBeGreaterThan(
    gathering + named('AWS::Lambda::Function', 'Worker').Properties.Timeout,
  );
  const [deadLetters] = queue.RedrivePolicy.deadLetterTargetArn['Fn::GetAtt'];
  expect(JSON.stringify(named('AWS::CloudWatch::Alarm', 'DeadLetter'))).toContain(deadLetters);
  expect(JSON.stringify(named('AWS::IAM::Role', 'TenantRole'))).toContain('WorkerRole');
});

it('gives scans a queue of their own, to which the worker may send what is left of a long one', () => {
  const { named } = templateOf();
  const worker = named('AWS::Lambda::Function', 'Worker').Properties;
  expect(worker).toMatchObject({ RecursiveLoop: 'Allow', Environment: { Variables: { AFS_SCAN_QUEUE_URL: {} } } });
  expect(worker.Timeout * 1000).toBeGreaterThan(SCAN_TIMES.mostMs);
  expect(named('AWS::SQS::Queue', 'ScanQueue').Properties.VisibilityTimeout).toBeGreaterThan(worker.Timeout);
  expect(named('AWS::Lambda::EventSourceMapping', 'Scans').Properties.BatchSize).toBe(1);
});

it('deploys the data of other languages for OCR from their packages, and refuses one that is not installed', () => {
  const project = scratchFolder();
  const folder = join(project, 'node_modules/@tesseract.js-data/cym/4.0.0_best_int');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'cym.traineddata.gz'), 'data');
  const withWelsh = () => templateOf(() => ({ ocrLanguages: ['eng', 'cym'] }));
  expect(withWelsh).toThrow('npm install @tesseract.js-data/cym');
  vi.spyOn(process, 'cwd').mockReturnValue(project);
  const functions = Object.values(withWelsh().template.findResources('AWS::Lambda::Function'));
  const Properties = { Layers: [{}], Environment: { Variables: { AFS_OCR_LANGUAGES: 'eng,cym' } } };
  expect(functions).toMatchObject([{ Properties }, { Properties }]);
});

it("keeps the notifications that the app adds to the bucket, beside the worker's", () => {
  const { named } = templateOf(undefined, ({ bucket }) => {
    const own = new SqsDestination(new Queue(Stack.of(bucket), 'Own'));
    bucket.addEventNotification(EventType.OBJECT_CREATED, own, { prefix: 'state/' });
  });
  const { QueueConfigurations } = named('Custom::S3BucketNotifications', '').Properties.NotificationConfiguration;
  expect(QueueConfigurations.map(({ Filter }) => Filter.Key.FilterRules[0].Value)).toEqual([
    'state/',
    'files/',
    'files/',
  ]);
  expect(named('AWS::S3::Bucket', 'ServiceBucket').Properties.NotificationConfiguration).toBeUndefined();
});

it.each([[], [{ suffix: '.pdf' }], [{ prefix: 'fi' }], [{ prefix: 'files/acme/' }]])(
  "warns, and adds nothing that S3 would refuse, if the app's own notification covers files (%j)",
  (...filters) => {
    const { named, warnings } = templateOf(undefined, ({ bucket }) => {
      const own = new SqsDestination(new Queue(Stack.of(bucket), 'Own'));
      bucket.addEventNotification(EventType.OBJECT_CREATED_PUT, own, ...filters);
    });
    const { QueueConfigurations } = named('Custom::S3BucketNotifications', '').Properties.NotificationConfiguration;
    expect([QueueConfigurations.length, warnings().length]).toEqual([1, 1]);
  },
);

it.each([
  ['s3:LifecycleExpiration:*', 3, 0],
  ['s3:ObjectRemoved:*', 1, 1],
])("keeps what the app sets on the bucket's own resource, for %s", (event, queues, warned) => {
  const { named, warnings } = templateOf(undefined, ({ bucket }) => {
    bucket.node.defaultChild.notificationConfiguration = {
      eventBridgeConfiguration: { eventBridgeEnabled: true },
      queueConfigurations: [{ event, queue: new Queue(Stack.of(bucket), 'Own').queueArn }],
    };
  });
  const set = named('AWS::S3::Bucket', 'ServiceBucket').Properties.NotificationConfiguration;
  expect(set.EventBridgeConfiguration).toEqual({ EventBridgeEnabled: true });
  expect([set.QueueConfigurations.length, warnings().length]).toEqual([queues, warned]);
});

it("takes an app's own bundle that has no worker only if the worker is switched off", () => {
  const bundleFolder = scratchFolder();
  writeFileSync(join(bundleFolder, 'lambda.mjs'), '');
  const { template, named } = templateOf(() => ({ bundleFolder, worker: false }));
  template.resourceCountIs('AWS::SQS::Queue', 0);
  expect(named('AWS::Lambda::Function', '').Properties.Environment.Variables.AFS_WORKER).toBe('false');
  expect(() => templateOf(() => ({ bundleFolder }))).toThrow('holds no worker.mjs');
});

it('leaves an existing bucket alone, and lets only that bucket send', () => {
  const { template, named } = templateOf((stack) => ({ bucket: Bucket.fromBucketName(stack, 'Old', 'old-bucket') }));
  template.resourceCountIs('Custom::S3BucketNotifications', 0);
  const { Statement } = named('AWS::SQS::QueuePolicy', 'WorkerQueue').Properties.PolicyDocument;
  const allowed = Statement.filter(({ Effect }) => Effect === 'Allow');
  expect(allowed.map(({ Condition }) => JSON.stringify(Condition.ArnEquals))).toEqual([
    expect.stringContaining(':s3:::old-bucket'),
  ]);
});

it('can be switched off', () => {
  const { template, named } = templateOf(() => ({ worker: false }));
  template.resourceCountIs('AWS::SQS::Queue', 0);
  template.resourceCountIs('AWS::Lambda::Function', 1);
  expect(named('AWS::S3::Bucket', 'ServiceBucket').Properties.NotificationConfiguration).toBeUndefined();
  expect(named('AWS::Lambda::Function', '').Properties.Environment.Variables.AFS_WORKER).toBe('false');
});

it.each([
  [undefined, []],
  [{ model: 'e' }, ['secret:chat']],
  [{ model: 'e', baseUrl: 'https://models.example.com/v1' }, []],
])('with the embeddings %j, lets the worker read the secrets %j', (embeddings, secrets) => {
  const { named } = templateOf((stack) => ({
    model: { name: 'm', apiKeySecret: Secret.fromSecretNameV2(stack, 'Key', 'chat') },
    embeddings,
  }));
  expect(JSON.stringify(named('AWS::IAM::Policy', 'WorkerRole')).match(/secret:\w+|AdminKey/g) ?? []).toEqual(secrets);
});
