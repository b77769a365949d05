import type { ObjectInfo, VersionInfo } from '../object-store.js';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

function rawField(xml: string, name: string): string | undefined {
  const start = xml.indexOf(`<${name}>`);
  return start < 0 ? undefined : xml.slice(start + name.length + 2, xml.indexOf('<', start + 1));
}

function field(xml: string, name: string): string | undefined {
  const text = rawField(xml, name);
  if (!text?.includes('&')) return text;
  return text.replace(/&(#?)(\w+);/g, (whole, numeric: string, code: string) =>
    numeric ? String.fromCodePoint(Number(code.replace('x', '0x'))) : (ENTITIES[code] ?? whole),
  );
}

/** Checks that the document is whole, and gives the way to read its keys. */
function keyReader(xml: string, root: RegExp): (element: string, name: string) => string {
  if (!root.test(xml.slice(-64))) throw new Error('The listing was cut short.');
  const encoded = field(xml, 'EncodingType') === 'url';
  return (element, name) => {
    const text = field(element, name) ?? '';
    return encoded && /[%+]/.test(text) ? decodeURIComponent(text.replaceAll('+', ' ')) : text;
  };
}

export const unquote = (etag: string | undefined): string => (etag ?? '').replaceAll('"', '');

export const realVersion = (id: string | undefined): string | undefined => (id && id !== 'null' ? id : undefined);

/** The quotes around an ETag come escaped, and to drop them costs far less than to decode them. */
const etagIn = (element: string): string => (rawField(element, 'ETag') ?? '').replace(/"|&#?\w+;/g, '');

export function parseObjects(xml: string): { objects: ObjectInfo[]; prefixes: string[]; token?: string } {
  const key = keyReader(xml, /<\/ListBucket\w*Result>/);
  const objects: ObjectInfo[] = [];
  const prefixes: string[] = [];
  for (const [, tag, element = ''] of xml.matchAll(/<(Contents|CommonPrefixes)>(.*?)<\/\1>/gs)) {
    if (tag === 'CommonPrefixes') prefixes.push(key(element, 'Prefix'));
    else {
      objects.push({
        key: key(element, 'Key'),
        size: Number(field(element, 'Size')),
        etag: etagIn(element),
        modifiedAt: new Date(field(element, 'LastModified') ?? 0),
      });
    }
  }
  const truncated = field(xml, 'IsTruncated') === 'true';
  return { objects, prefixes, token: truncated ? (field(xml, 'NextContinuationToken') ?? '') : undefined };
}

/** What the answer to a batch of deletes says of one key: the marker that was made, or the `code` of an error. */
export interface KeyAnswer {
  key: string;
  markerId?: string;
  code?: string;
}

export function parseDeletes(xml: string): KeyAnswer[] {
  const key = keyReader(xml, /(<\/Delete\w*Re\w+|\/)>\s*$/);
  return [...xml.matchAll(/<(Deleted|Error)>(.*?)<\/\1>/gs)].map(([, tag, element = '']) => ({
    key: key(element, 'Key'),
    markerId: realVersion(field(element, 'DeleteMarkerVersionId')),
    code: tag === 'Error' ? (field(element, 'Code') ?? '') : undefined,
  }));
}

export interface KeyVersion extends VersionInfo {
  key: string;
}

export function parseVersions(xml: string): { versions: KeyVersion[]; truncated: boolean } {
  const key = keyReader(xml, /<\/List\w*VersionsResult>/);
  const versions = [...xml.matchAll(/<(Version|DeleteMarker)>(.*?)<\/\1>/gs)].map(([, tag, element = '']) => ({
    key: key(element, 'Key'),
    versionId: field(element, 'VersionId') || 'null',
    deleted: tag === 'DeleteMarker',
    size: Number(field(element, 'Size') ?? 0),
    etag: etagIn(element),
    modifiedAt: new Date(field(element, 'LastModified') ?? 0),
  }));
  return { versions, truncated: field(xml, 'IsTruncated') === 'true' };
}
