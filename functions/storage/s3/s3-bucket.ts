import { Readable } from 'node:stream';
import type { S3Client, ServiceInputTypes, ServiceOutputTypes } from '@aws-sdk/client-s3';
import type { Attempt, S3Calls } from './s3-calls.js';

type Response = { statusCode: number; headers: Record<string, string>; body: Readable };
type Command = Parameters<S3Client['send']>[0];

/** Shared by the process, since each tenant may have a client of its own. */
const answeringBuckets = new Set<string>();

const AWS_S3_HOST = /(^|\.)s3(-[a-z0-9-]+)?(\.dualstack)?(\.[a-z]{2}(-[a-z]+)+-\d+)?(\.vpce)?\.amazonaws\.com(\.cn)?$/;

/** Only S3's own names count, since any server can stand behind a load balancer in that domain. */
export const isAwsHost = (hostname: string): boolean => AWS_S3_HOST.test(hostname);

/** Sends commands to one bucket, with the SDK's retries off even on a client that the user built. */
export class S3Bucket {
  /** Goes by where requests are sent, since a proxy can rewrite what a server calls itself. False until the first one. */
  isAws = false;
  /** Some answer has named a version, so the bucket keeps them. */
  hasShownVersions = false;
  /**
   * The latest time that an answer has carried. It is comparable with a version's time, unlike this machine's clock.
   */
  serverTime = 0;
  /** The ids of the last versions that were written here and will not be taken back. A purge need not wait for them. */
  readonly checkedUpdates = new Set<string>();

  constructor(
    readonly name: string,
    readonly client: S3Client,
    readonly calls: S3Calls,
  ) {}

  get isKnownToExist(): boolean {
    return answeringBuckets.has(this.name);
  }

  async send<Output extends ServiceOutputTypes>(command: object, { abortSignal }: Attempt): Promise<Output> {
    (command as Command).middlewareStack.add(
      (next) => async (args) => {
        this.isAws = isAwsHost((args.request as { hostname: string }).hostname);
        const answer = await next(args);
        answeringBuckets.add(this.name);
        const { headers } = answer.response as Response;
        this.hasShownVersions ||= (headers['x-amz-version-id'] ?? 'null') !== 'null';
        this.serverTime = Math.max(this.serverTime, Date.parse(headers.date ?? '') || Date.now());
        return answer;
      },
      { name: 'retryMiddleware', step: 'finalizeRequest', priority: 'high', override: true },
    );
    return (await this.client.send(command as Command, { abortSignal })) as Output;
  }

  /**
   * Gives a listing's XML unparsed. The SDK's parser takes longer than the request, and it parts versions from delete
   * markers, which loses their order.
   */
  async sendForXml(command: { input: ServiceInputTypes }, attempt: Attempt): Promise<string> {
    let xml = '';
    (command as Command).middlewareStack.add(
      (next) => async (args) => {
        const answer = await next(args);
        const response = answer.response as Response;
        if (response.statusCode === 200) {
          xml = (await readBody(response.body, attempt)).toString();
          response.body = Readable.from([Buffer.from('<Result></Result>')]);
        }
        return answer;
      },
      { step: 'deserialize', priority: 'low' },
    );
    await this.send(command, attempt);
    return xml;
  }
}

/**
 * Reads an answer's body under the attempt's timer. A body that is cut short throws. With `expectedBytes`, a large body
 * is not in memory twice.
 */
export async function readBody(body: unknown, { abortSignal }: Attempt, expectedBytes = 0): Promise<Buffer> {
  const stream = body as Readable;
  const stop = () => stream.destroy(new Error('The body stalled.'));
  if (abortSignal.aborted) stop();
  abortSignal.addEventListener('abort', stop, { once: true });
  const expected = Buffer.allocUnsafe(expectedBytes);
  const rest: Buffer[] = [];
  let filled = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    const copied = chunk.copy(expected, filled);
    filled += copied;
    if (copied < chunk.length) rest.push(chunk.subarray(copied));
  }
  return rest.length > 0 ? Buffer.concat([expected, ...rest]) : expected.subarray(0, filled);
}
