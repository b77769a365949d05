import { DeleteObjectCommand, HeadObjectCommand } from '@aws-sdk/client-s3';
import { afterAll } from 'vitest';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { createBucket, minioUrl, type TestBucket } from './minio.js';
import { CODES, errorAnswer, type ProxiedAnswer, type ProxiedRequest, type S3Proxy, startS3Proxy } from './s3-proxy.js';

/*
 * MinIO behind a proxy, with a client that makes the store take the branches that it takes on AWS. Where the two
 * differ, the proxy answers as AWS's documentation says. It was never compared with AWS itself.
 * - If-Match on a put or delete gives 404 for a missing key, and 412 for another ETag.
 * - A copy's conditions on its target hold, and so does the ETag of each key in a batch of deletes.
 * - A conditional write gives 409 while another write to its key is under way.
 * - A listing holds exactly the keys that exist, in byte order, and only the prefixes of those.
 */

interface Listed {
  etag: string;
  size: number;
  modifiedAt: Date;
}

const byBytes = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const element = (name: string, content: unknown) => `<${name}>${content}</${name}>`;
const escaped = (text: string) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const encoded = (key: string) => encodeURIComponent(key).replaceAll('%20', '+').replaceAll('%2F', '/');

function listing(objects: Map<string, Listed>, query: URLSearchParams): ProxiedAnswer {
  const [prefix, delimiter, token] = [
    query.get('prefix') ?? '',
    query.get('delimiter'),
    query.get('continuation-token'),
  ];
  const folded = (key: string) => {
    const end = delimiter ? key.indexOf(delimiter, prefix.length) : -1;
    return end < 0 ? key : key.slice(0, end + 1);
  };
  // A start inside a prefix gives that prefix again, while a token goes on past it.
  const isLater = (key: string) =>
    token
      ? byBytes(folded(key), Buffer.from(token, 'hex').toString()) > 0
      : byBytes(key, query.get('start-after') ?? '') > 0;
  const keys = [...objects.keys()].filter((key) => key.startsWith(prefix) && isLater(key));
  const names = [...new Set(keys.sort(byBytes).map(folded))];
  const page = names.slice(0, Math.min(1000, Number(query.get('max-keys') ?? 1000)));
  const entries = page.map((name) => {
    const isPrefix = delimiter && name.includes(delimiter, prefix.length);
    if (isPrefix) return element('CommonPrefixes', element('Prefix', encoded(name)));
    const { etag, size, modifiedAt } = objects.get(name) as Listed;
    const fields = {
      Key: encoded(name),
      LastModified: modifiedAt.toISOString(),
      ETag: etag.replaceAll('"', '&quot;'),
      Size: size,
    };
    return element(
      'Contents',
      Object.entries(fields)
        .map((field) => element(...field))
        .join(''),
    );
  });
  const truncated = names.length > page.length;
  const next = truncated ? element('NextContinuationToken', Buffer.from(page.at(-1) ?? '').toString('hex')) : '';
  const xml = [element('EncodingType', 'url'), element('IsTruncated', truncated), next, ...entries].join('');
  return {
    status: 200,
    headers: { 'content-type': 'application/xml' },
    body: Buffer.from(element('ListBucketResult', xml)),
  };
}

export interface AwsLikeS3 {
  proxy: S3Proxy;
  createBucket(options?: { versioned?: boolean }): Promise<TestBucket>;
}

/** One for a test file, or none where there is no MinIO. Every write to its buckets must go through it. */
export async function awsLikeS3ForSuite(): Promise<AwsLikeS3 | undefined> {
  if (!minioUrl) return undefined;
  const minio = createS3Client({ endpoint: minioUrl });
  const buckets = new Map<string, Map<string, Listed>>();
  const writing = new Map<string, Promise<unknown>>();

  async function answer({ method, url, headers, deletes }: ProxiedRequest, forward: () => Promise<ProxiedAnswer>) {
    const [path = '', search] = url.split('?');
    const [, Bucket = '', ...segments] = path.split('/');
    const [Key, query] = [decodeURIComponent(segments.join('/')), new URLSearchParams(search)];
    const objects = buckets.get(Bucket) ?? new Map<string, Listed>();
    buckets.set(Bucket, objects);
    if (query.has('list-type')) return listing(objects, query);
    const lookAt = async (key: string) => {
      const head = await minio.send(new HeadObjectCommand({ Bucket, Key: key })).catch((error) => {
        if (error.$metadata?.httpStatusCode !== 404) throw error;
      });
      if (!head) objects.delete(key);
      else objects.set(key, { etag: head.ETag, size: head.ContentLength, modifiedAt: head.LastModified } as Listed);
    };
    /** The status with which a write is refused, if it is. */
    const judge = (key: string, ifMatch?: string, ifNoneMatch?: string) => {
      if ((ifMatch || ifNoneMatch) && writing.has(`${Bucket}/${key}`)) return 409;
      if (ifMatch && objects.get(key)?.etag !== ifMatch) return objects.has(key) ? 412 : 404;
      return ifNoneMatch && objects.has(key) ? 412 : undefined;
    };
    const inTurn = <T>(key: string, send: () => Promise<T>): Promise<T> => {
      const place = `${Bucket}/${key}`;
      const write = () => send().finally(() => lookAt(key));
      const turn = (writing.get(place) ?? Promise.resolve()).then(write, write);
      writing.set(place, turn);
      return turn.finally(() => writing.get(place) === turn && writing.delete(place));
    };
    const deleteOne = async ({ key, etag }: { key: string; etag?: string }) => {
      const [name, refusal] = [element('Key', escaped(key)), judge(key, etag)];
      if (refusal) return element('Error', name + element('Code', CODES[refusal]));
      const { VersionId } = await inTurn(key, () => minio.send(new DeleteObjectCommand({ Bucket, Key: key })));
      return element('Deleted', name + (VersionId ? element('DeleteMarkerVersionId', VersionId) : ''));
    };
    if (deletes?.some(({ etag }) => etag)) {
      // S3 answers for the keys in no order.
      const xml = element('DeleteResult', (await Promise.all(deletes.map(deleteOne))).reverse().join(''));
      return { status: 200, headers: { 'content-type': 'application/xml' }, body: Buffer.from(xml) };
    }
    if (deletes) return forward().finally(() => Promise.all(deletes.map(({ key }) => lookAt(key))));
    // Of a multipart upload, only the POST that completes it changes the key.
    const writes = query.has('uploadId') ? ['POST'] : ['PUT', 'DELETE'];
    if (!Key || !writes.includes(method)) return forward();
    const refusal = judge(Key, headers['if-match'], headers['if-none-match']);
    return refusal ? errorAnswer(refusal) : inTurn(Key, forward);
  }

  const proxy = await startS3Proxy(minioUrl, async (request, forward) => {
    const { headers, ...rest } = await answer(request, forward);
    return { ...rest, headers: { ...headers, server: 'AmazonS3' } };
  });
  afterAll(() => proxy.close());
  // The store knows AWS by the name in a request. This client's handler sends each one to the proxy, whatever it names.
  const { hostname, port } = new URL(proxy.url);
  const loopback = createS3Client({ endpoint: proxy.url }).config.requestHandler;
  const client = createS3Client({
    endpoint: `http://s3.amazonaws.com:${port}`,
    requestHandler: {
      handle: (request: object, options?: object) => loopback.handle({ ...request, hostname } as never, options),
    },
  });
  return {
    proxy,
    createBucket: async (options) => ({ ...(await createBucket({ ...options, endpoint: proxy.url })), client }),
  };
}
