// This runs in a worker thread, where an e-mail that takes too long or too much memory can be stopped.
import { posix } from 'node:path';
import { crc32 } from 'node:zlib';
import type { MailKind } from '../../../common/file-kinds.js';
import { formatBytes, LIMITS } from '../../../common/limits.js';
import { DOCUMENT_LIMITS } from '../limits.js';
import { listAttachments } from '../mail/mail.js';
import { tooLarge } from '../refusals.js';
import type { Contents, PackedFile } from './contents.js';

interface Attachment extends PackedFile {
  bytes: Uint8Array;
}

export interface MailContents extends Contents {
  files: Attachment[];
}

const MOST_NOTES = 5;
/** These leave room in a name for the number that makes it distinct. */
const STEM_BYTES = 220;
const EXTENSION = /^\.[a-z\d]{1,16}$/i;

export async function collectAttachments(mail: Uint8Array, kind: MailKind): Promise<MailContents> {
  const leftOut: string[] = [];
  const attachments: Attachment[] = [];
  const chooseName = createNamer();
  let total = 0;
  for await (const { name, bytes } of listAttachments(mail, kind, (it) => leftOut.push(it))) {
    total += bytes.length;
    if (total > DOCUMENT_LIMITS.unpackedBytes || attachments.length === LIMITS.jobFiles) {
      const limits = `${LIMITS.jobFiles} attachments, or ${formatBytes(DOCUMENT_LIMITS.unpackedBytes)} of them`;
      throw tooLarge(`has more than ${limits}. Split it`);
    }
    const packed = { place: attachments.length, crc: crc32(bytes) };
    attachments.push({ name: chooseName(name), size: bytes.length, packed, bytes });
  }
  const more = leftOut.length > MOST_NOTES ? [`${leftOut.length} messages and attachments in all were left out.`] : [];
  return { files: attachments, emptyDirectories: [], notes: [...leftOut.slice(0, MOST_NOTES), ...more] };
}

/**
 * A sender chooses an attachment's name, so it is made into one plain name with no directory. A second `a.pdf` becomes
 * `a (2).pdf`. Case does not tell names apart, since it does not on every disk.
 */
function createNamer(): (given: string) => string {
  const taken = new Set<string>();
  const lastNumbers = new Map<string, number>();
  return (given) => {
    const plain = given
      .slice(0, LIMITS.pathBytes)
      .toWellFormed()
      .normalize('NFC')
      .replace(/[\\/:\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '_')
      .trim();
    const extension = EXTENSION.exec(posix.extname(plain))?.[0] ?? '';
    const stem = shorten(plain.slice(0, plain.length - extension.length).replace(/^[.\s]+/, '')) || 'attachment';
    const first = stem + extension;
    let [name, number] = [first, lastNumbers.get(first.toLowerCase()) ?? 1];
    while (taken.has(name.toLowerCase())) name = `${stem} (${++number})${extension}`;
    lastNumbers.set(first.toLowerCase(), number);
    taken.add(name.toLowerCase());
    return name;
  };
}

const shorten = (text: string): string =>
  text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(STEM_BYTES)).read);
