import type { HeadObjectCommandOutput, PutObjectCommandInput } from '@aws-sdk/client-s3';
import { executableAttribute, isExecutable } from '../executable.js';

const HEADERS = ['ContentType', 'CacheControl', 'ContentDisposition', 'ContentLanguage'] as const;
const EXECUTABLE = 'afs-executable';
const USER = 'meta:';
/** What our own metadata leaves of S3's 2 KB. */
const USER_BYTES = 800;

/**
 * The executable bit, and the headers and metadata that another tool gave an object. The SDK can send back only ASCII.
 */
export function attributesOf(output: HeadObjectCommandOutput): Record<string, string> {
  const user = Object.entries(output.Metadata ?? {}).filter(([name]) => !name.startsWith('afs-'));
  const entries = [
    ...HEADERS.map((name) => [name, output[name]]),
    ...(user.flat().join('').length <= USER_BYTES ? user.map(([name, value]) => [USER + name, value]) : []),
  ];
  return {
    ...Object.fromEntries(entries.filter(([, value]) => value && /^[ -~]+$/.test(value))),
    ...executableAttribute(output.Metadata?.[EXECUTABLE] === '1'),
  };
}

export function inputFor(
  attributes: Record<string, string> = {},
  metadata: Record<string, string> = {},
): Partial<PutObjectCommandInput> {
  const user = Object.entries(attributes).flatMap(([name, value]) =>
    name.startsWith(USER) ? [[name.slice(USER.length), value]] : [],
  );
  return {
    ...Object.fromEntries(HEADERS.map((name) => [name, attributes[name]])),
    Metadata: { ...Object.fromEntries(user), ...metadata, ...(isExecutable({ attributes }) && { [EXECUTABLE]: '1' }) },
  };
}
