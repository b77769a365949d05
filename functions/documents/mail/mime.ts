// Reads one message in the Internet's format, as an .eml file or a mailbox holds it.
import PostalMime, { type Address, decodeWords, type Email } from 'postal-mime';
import { damaged } from '../refusals.js';
import { type Attachment, asBuffer, ENCRYPTED, formatAddress, type Message } from './message.js';
import { readSignedContent } from './signed-data.js';
import { detachUuencoded } from './uuencode.js';

/** A part in the parser's own tree, which alone knows an attachment's character set. */
interface Part {
  childNodes: Part[];
  content: ArrayBuffer | null;
  contentType: { parsed: { params: { charset?: string } } };
  getTextContent(): string;
}

const SIGNATURE = /^application\/(x-)?(pkcs7|pgp)-signature$/;
const WRAPPED = /^application\/(x-)?pkcs7-mime$/;
const ENCRYPTION = /^application\/(pgp-encrypted|x-microsoft-rpmsg-message)$/;
/** A message may be signed more than once. */
const MOST_WRAPPINGS = 3;

/** The endings for attachments that have no name, where the media type's own second half is not the ending. */
const ENDINGS: Record<string, string> = {
  'message/rfc822': 'eml',
  'message/global': 'eml',
  'text/calendar': 'ics',
  'text/plain': 'txt',
  'text/rfc822-headers': 'txt',
  'message/delivery-status': 'txt',
  'message/disposition-notification': 'txt',
};

export async function readMime(bytes: Uint8Array, wrappings = 0): Promise<Message> {
  const parser = new PostalMime({ forceRfc822Attachments: true });
  const email = await parser.parse(bytes).catch((error) => Promise.reject(damaged('an e-mail', error)));
  if (email.headers.length === 0) throw damaged('an e-mail');
  const { root } = parser as unknown as { root: Part };
  const message: Message = {
    headers: listHeaders(email),
    body: { html: email.html, text: email.text },
    attachments: listParts(email, root).filter(({ mediaType = '' }) => !SIGNATURE.test(mediaType)),
  };
  return openEnvelope(detachUuencoded(message), wrappings);
}

/** Gives a signed message the content that its signature wraps, and says so if a message is encrypted. */
export async function openEnvelope(message: Message, wrappings = 0): Promise<Message> {
  const { attachments, body } = message;
  const [first] = attachments;
  const encrypted = { ...message, attachments: [], flaw: ENCRYPTED };
  if (attachments.some(({ mediaType = '' }) => ENCRYPTION.test(mediaType))) return encrypted;
  if (/^-----BEGIN PGP MESSAGE-----/m.test(body.text ?? '')) return { ...encrypted, attachments };
  if (!first || attachments.length > 1 || wrappings >= MOST_WRAPPINGS) return message;
  // Outlook keeps the whole of a signed message as one attachment.
  const isEntity = first.mediaType === 'multipart/signed';
  const isWrapped = first.name === 'smime.p7m' || (WRAPPED.test(first.mediaType ?? '') && !body.text && !body.html);
  if (!isEntity && !isWrapped) return message;
  const content = isEntity ? first.bytes : readSignedContent(asBuffer(first.bytes));
  if (!content) return encrypted;
  // What is signed may also be a file, such as an invoice, and that stays an attachment.
  const inner = await readMime(content, wrappings + 1).catch(() => undefined);
  return inner ? { ...inner, headers: message.headers } : message;
}

function listHeaders({ headers, to, cc, bcc, replyTo, from, subject }: Email): Message['headers'] {
  // The parser gives the date in UTC, where it may be another day than the sender's.
  const date = headers.find(({ key }) => key === 'date')?.value;
  return [
    ['From', formatAddresses(from && [from])],
    ['To', formatAddresses(to)],
    ['Cc', formatAddresses(cc)],
    ['Bcc', formatAddresses(bcc)],
    ['Reply-To', formatAddresses(replyTo)],
    ['Date', date && decodeWords(date)],
    ['Subject', subject],
  ];
}

const formatAddresses = (addresses: Address[] = []): string =>
  addresses
    .map(({ name, address, group }) => (group ? `${name}: ${formatAddresses(group)};` : formatAddress(name, address)))
    .join(', ');

function listParts({ attachments }: Email, root: Part): Attachment[] {
  const flatten = (part: Part): Part[] => [part, ...part.childNodes.flatMap(flatten)];
  const parts = new Map<unknown, Part>(flatten(root).map((part) => [part.content, part]));
  return attachments.map(({ filename, mimeType, content, disposition, related }, at) => {
    const part = parts.get(content);
    const ending = ENDINGS[mimeType] ?? /\/(\w{2,4})$/.exec(mimeType)?.[1] ?? 'bin';
    const name = filename?.trim() || `attachment-${at + 1}.${ending}`;
    return {
      name: ending === 'eml' && !/\.eml$/i.test(name) ? `${name}.eml` : name,
      bytes: new Uint8Array(content as ArrayBuffer),
      // Apple Mail calls every attachment inline, so only a picture counts.
      isInline: mimeType.startsWith('image/') && (related === true || disposition === 'inline'),
      mediaType: mimeType,
      decode: part?.contentType.parsed.params.charset ? () => part.getTextContent() : undefined,
    };
  });
}
