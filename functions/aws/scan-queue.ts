import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { withTimeLimit } from '../core/time-limit.js';

const TIMEOUT_MS = 5000;

const client = new SQSClient();

/** With its tenant as a message's group, SQS lets other tenants' messages pass one that has many waiting. */
export async function sendToQueue(url: string, tenant: string, body: string, { signal }: CallOptions): Promise<void> {
  const command = new SendMessageCommand({ QueueUrl: url, MessageBody: body, MessageGroupId: tenant });
  await client.send(command, { abortSignal: withTimeLimit(signal, TIMEOUT_MS) }).catch((cause) => {
    throw new AfsError('unavailable', "The worker's queue of scans could not be reached.", { cause });
  });
}
