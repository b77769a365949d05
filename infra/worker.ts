import { Duration, Stack } from 'aws-cdk-lib';
import { PolicyStatement, type Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { type FunctionProps, Function as LambdaFunction, RecursiveLoop } from 'aws-cdk-lib/aws-lambda';
import type { ILogGroup } from 'aws-cdk-lib/aws-logs';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { connectToQueue } from './bucket-notifications.js';
import { createWorkerRole, type Reach } from './roles.js';

/** Longer than a batch may index, with time to save its work. */
const TIMEOUT = Duration.minutes(2);
/**
 * How long a message that failed waits for its next try. AWS advises six times the timeout, so that a throttled batch
 * is not received twice, but every webhook's retry would then wait 12 minutes. The mapping's own concurrency limit
 * causes no throttling, and a batch that comes twice does no harm.
 */
const RETRY_AFTER = Duration.minutes(3);
const TRIES = 20;
const KEPT = Duration.days(14);
const ENCRYPTED = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };

interface WorkerProps extends Reach {
  /** The construct made the bucket, and so may connect it. */
  ownsBucket: boolean;
  tenantRole: Role;
  /** What the worker has in common with the service's function. */
  shared: Pick<FunctionProps, 'code' | 'runtime' | 'architecture' | 'memorySize' | 'environment' | 'layers'> & {
    logGroup: ILogGroup;
  };
  scanQueue: Queue;
  concurrency?: number;
}

/**
 * Scans have a queue of their own, so that they hold up no webhook. It needs no dead letters: a message that is lost
 * or that expires is sent again by the next search which finds its pages unread.
 */
export const createScanQueue = (scope: Construct): Queue =>
  new Queue(scope, 'ScanQueue', { ...ENCRYPTED, visibilityTimeout: RETRY_AFTER, retentionPeriod: Duration.hours(12) });

/** The queue to which the bucket reports changes under `files/`, and the function that takes them in batches. */
export class BucketWorker extends Construct {
  readonly queue: Queue;
  readonly deadLetters: Queue;
  readonly scanQueue: Queue;
  readonly role: Role;
  readonly handler: LambdaFunction;

  constructor(scope: Construct, id: string, props: WorkerProps) {
    super(scope, id);
    const { bucket, ownsBucket, shared, scanQueue, concurrency = 4 } = props;
    this.scanQueue = scanQueue;
    const kept = { ...ENCRYPTED, retentionPeriod: KEPT };
    this.deadLetters = new Queue(this, 'DeadLetters', kept);
    this.queue = new Queue(this, 'Queue', {
      ...kept,
      visibilityTimeout: RETRY_AFTER,
      deadLetterQueue: { queue: this.deadLetters, maxReceiveCount: TRIES },
    });

    this.role = createWorkerRole(this, props, props.tenantRole);
    const taking = ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'];
    this.queue.grant(this.role, ...taking);
    scanQueue.grant(this.role, ...taking, 'sqs:SendMessage');
    shared.logGroup.grantWrite(this.role);
    this.handler = new LambdaFunction(this, 'Handler', {
      ...shared,
      handler: 'worker.handler',
      timeout: TIMEOUT,
      role: this.role,
      // It sends itself what is left of a long scan, which Lambda would stop after 16 turns. `dailyOcrPages` bounds them.
      recursiveLoop: RecursiveLoop.ALLOW,
    });
    this.handler.addEventSourceMapping('Scans', {
      eventSourceArn: scanQueue.queueArn,
      batchSize: 1,
      maxConcurrency: concurrency,
      reportBatchItemFailures: true,
    });
    this.handler.addEventSourceMapping('Batches', {
      eventSourceArn: this.queue.queueArn,
      batchSize: 500,
      maxBatchingWindow: Duration.seconds(5),
      maxConcurrency: concurrency,
      reportBatchItemFailures: true,
    });

    // A new bucket waits for this policy, so the policy cannot name it. The worker passes over other buckets' messages.
    this.queue.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal('s3.amazonaws.com')],
        actions: ['sqs:SendMessage'],
        resources: [this.queue.queueArn],
        conditions: ownsBucket
          ? { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } }
          : { ArnEquals: { 'aws:SourceArn': bucket.bucketArn } },
      }),
    );
    if (ownsBucket) connectToQueue(bucket, this.queue, `${props.prefix}files/`);
  }
}
