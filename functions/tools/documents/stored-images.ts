import { posix } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError, advising } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';
import { parentOf } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import { runStep } from '../../documents/converter.js';
import type { ShownImage } from '../../documents/image.js';
import { DOCUMENT_LIMITS } from '../../documents/limits.js';
import { WRITING_LIMITS } from '../../documents/write/limits.js';
import type { Notes } from '../../documents/write/notes.js';
import type { Files } from '../../file-api/files.js';
import { runWritingStep } from './steps.js';

const EMBEDDED = /^data:image\/[\w.+-]+;base64,/i;
/** A scheme, or a host alone. A single letter before the colon is a drive. */
const REMOTE = /^([a-z][a-z\d+.-]+:|\/\/)/i;

/** The paths that an address may mean: beside the document first, and then from the root. */
function listPaths(address: string, document: string): string[] {
  const spellings = [decodePercents(address), address].map((it) => it.replaceAll('\\', '/'));
  const directories = address.startsWith('/') ? ['.'] : [parentOf(document) || '.', '.'];
  const paths = directories.flatMap((directory) => spellings.map((it) => posix.join(directory, it)));
  return [...new Set(paths)].filter((path) => !path.startsWith('../'));
}

async function readImage(files: Files, address: string, document: string, { signal }: CallOptions) {
  if (EMBEDDED.test(address))
    return { name: `${address.slice(0, 40)}…`, bytes: Buffer.from(address.replace(EMBEDDED, ''), 'base64') };
  const paths = address === '' ? [] : listPaths(address, document);
  const maxBytes = DOCUMENT_LIMITS.imageFileBytes;
  for (const name of paths.filter((path) => files.policy.allows('read', path))) {
    const stored = await files
      .readBytes(name, { maxBytes, signal })
      .catch(
        advising('too_large', () => `The image ${quote(name)} is larger than ${formatBytes(maxBytes)}. Scale it down.`),
      );
    // The thread takes the bytes that it is given, and a store may still hold these.
    if (stored) return { name, bytes: new Uint8Array(stored.body) };
  }
  for (const path of paths) files.policy.require('read', path);
  const tried =
    paths.length > 0 ? `There is no file ${paths.map((it) => quote(it)).join(' or ')}` : 'It names no stored file';
  throw new AfsError(
    'not_found',
    `Nothing was written, since the image ${quote(address)} was not found. ${tried}. Give its path from the document's directory or from the root.`,
  );
}

/** Reads the images that the Markdown of a document names, as the caller may. Those on the web are left out. */
export async function loadImages(
  files: Files,
  markdown: string,
  document: string,
  notes: Notes,
  options: CallOptions,
): Promise<Map<string, ShownImage>> {
  const images = new Map<string, ShownImage>();
  if (!/!\[|<img/i.test(markdown)) return images;
  const named = await runWritingStep('listImages', { bytes: Buffer.from(markdown), name: document }, options);
  const addresses = named.filter((address) => EMBEDDED.test(address) || !REMOTE.test(address));
  if (addresses.length > WRITING_LIMITS.images) {
    const cause = `The document has ${addresses.length} images, and may have ${WRITING_LIMITS.images}`;
    throw new AfsError('too_large', `${cause}. Split it.`);
  }
  for (const address of addresses) {
    const file = await readImage(files, address, document, options);
    const { result, refusal } = await runStep('prepareImage', file, options);
    if (refusal) throw new AfsError(refusal.code, `Nothing was written, because of an image. ${refusal.message}`);
    if (result.pageCount > 1) notes.add('Only the first page is shown of', file.name);
    images.set(address, result.image);
  }
  return images;
}
