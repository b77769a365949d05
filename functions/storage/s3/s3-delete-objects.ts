import { createHash } from 'node:crypto';
import { DeleteObjectsCommand, type ObjectIdentifier } from '@aws-sdk/client-s3';
import { AfsError } from '../../../common/errors.js';
import type { DeleteResult, Deletion } from '../object-store.js';
import { type KeyAnswer, parseDeletes } from './listing-xml.js';
import type { S3Bucket } from './s3-bucket.js';
import { type Attempt, statusOf, toKeyError } from './s3-calls.js';

/** A thousand deletes take a server some seconds, so each adds as much time as this many bytes would. */
const BYTES_PER_DELETE = 20_000;

/** A batch is an XML document, which cannot carry every key unchanged. */
export const fitsInXml = (key: string): boolean => !/[\p{Cc}\u2028\ufffe\uffff]|\s$/u.test(key);

/**
 * Sends one `DeleteObjects`, and gives what the server says of each key. S3 answers 200 even if it has refused them
 * all. It gives nothing if the server has no such operation.
 */
export async function sendDeletes(
  bucket: S3Bucket,
  Delete: { Objects: ObjectIdentifier[]; Quiet?: boolean },
  attempt: Attempt,
): Promise<KeyAnswer[] | undefined> {
  attempt.allow(Delete.Objects.length * BYTES_PER_DELETE);
  try {
    const command = withMd5(new DeleteObjectsCommand({ Bucket: bucket.name, Delete }));
    return parseDeletes(await bucket.sendForXml(command, attempt));
  } catch (error) {
    if (statusOf(error) === 501) return undefined;
    throw error;
  }
}

/** Makes one attempt at some conditional deletes. It gives no result for those that must be sent singly. */
export async function deleteTogether(
  bucket: S3Bucket,
  deletions: Deletion[],
  signal?: AbortSignal,
): Promise<Map<string, DeleteResult>> {
  if (deletions.length < 2) return new Map();
  const Objects = deletions.map(({ key, ifMatch }) => ({ Key: key, ETag: `"${ifMatch}"` }));
  try {
    const answers = await bucket.calls.once(signal, (attempt) => sendDeletes(bucket, { Objects }, attempt));
    if (!answers) return new Map();
    const byKey = new Map(answers.map((answer) => [answer.key, answer]));
    return new Map(deletions.map(({ key }) => [key, toResult(byKey.get(key))]));
  } catch (error) {
    return new Map(deletions.map(({ key }) => [key, { error }]));
  }
}

function toResult(answer: KeyAnswer | undefined): DeleteResult {
  if (!answer) return { error: new AfsError('outcome_unknown', 'Storage did not answer a write.') };
  return answer.code === undefined ? { versionId: answer.markerId } : { error: toKeyError(answer.code) };
}

/** This request needs a checksum. The SDK sends CRC32, which many S3 servers refuse, while all of them take MD5. */
function withMd5(command: DeleteObjectsCommand): DeleteObjectsCommand {
  command.middlewareStack.add(
    (next) => (args) => {
      const request = args.request as { headers: Record<string, string>; body: string };
      const others = Object.entries(request.headers).filter(([name]) => !/^x-amz-(sdk-)?checksum-/i.test(name));
      const md5 = createHash('md5').update(request.body).digest('base64');
      request.headers = { ...Object.fromEntries(others), 'content-md5': md5 };
      return next(args);
    },
    { step: 'build', priority: 'low' },
  );
  return command;
}
