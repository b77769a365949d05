// Reads an Outlook item (.msg): a message, an appointment or a contact.
import { isUtf8 } from 'node:buffer';
import { decompressRTF } from '@kenjiuno/decompressrtf';
import { type FieldsData, default as library } from '@kenjiuno/msgreader';
import { damaged } from '../refusals.js';
import { decodeCodePage, inferCodePage, nameEncoding } from './code-pages.js';
import { type Attachment, formatAddress, type Message } from './message.js';
import { openEnvelope, readMime } from './mime.js';
import { extractHtml } from './rtf-html.js';

/** The library is CommonJS, whose default export Node and the bundler give in different places. */
const MsgReader = library.default ?? library;
type Reader = InstanceType<typeof MsgReader>;

/** Properties that the library does not name, without the last digits, which say whether a text is in Unicode. */
const TAGS = { author: '0042', replyTo: '0050', ansiHtml: '1013001e' };
const FREQUENCIES: Record<number, string> = { 8202: 'daily', 8203: 'weekly', 8204: 'monthly', 8205: 'yearly' };

export async function readOutlook(bytes: Uint8Array): Promise<Message> {
  try {
    const { reader, fields } = openItem(bytes);
    // A message that came over the Internet keeps its headers, with the sender's own time zone.
    const sent = await readMime(Buffer.from(fields.headers?.replace(/^Microsoft Mail.*\s+/, '') ?? '')).catch(() => {});
    return await openEnvelope({
      headers: [...listHeaders(fields, new Map(sent?.headers)), ...listDetails(fields)],
      body: readBody(fields),
      attachments: (fields.attachments ?? []).map((it, at) => readAttachment(reader, it, at + 1)),
    });
  } catch (error) {
    throw damaged('an Outlook message', error);
  }
}

/** Texts that are not in Unicode can be decoded only once a first pass has found their code page. */
function openItem(bytes: Uint8Array): { reader: Reader; fields: FieldsData } {
  const open = (page: number) => {
    const reader = new MsgReader(new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
    reader.parserConfig = { ansiEncoding: nameEncoding(page), includeRawProps: true };
    const fields = reader.getFileData();
    if (fields.error) throw new Error(fields.error);
    return { reader, fields };
  };
  const first = open(1252);
  const { messageCodepage, internetCodepage, messageLocaleId } = first.fields;
  const page = messageCodepage || inferCodePage(internetCodepage, messageLocaleId);
  return page === 1252 ? first : open(page);
}

function findText({ rawProps }: FieldsData, tag: string): string | undefined {
  const value = rawProps?.find(({ propertyTag }) => propertyTag?.startsWith(tag))?.value;
  return typeof value === 'string' ? value : undefined;
}

/** Within one company, Exchange gives a path in its directory in place of an address. */
const pickAddress = (...addresses: (string | undefined)[]) => addresses.find((it) => it?.includes('@'));

function listHeaders(fields: FieldsData, sent: Map<string, string | undefined>): Message['headers'] {
  const listRecipients = (type: string) =>
    (fields.recipients ?? [])
      .filter(({ recipType = 'to' }) => recipType === type)
      .map(({ name, smtpAddress, email }) => formatAddress(name, pickAddress(smtpAddress, email)))
      .join(', ');
  const author = findText(fields, TAGS.author);
  // An assistant may send a message in another's name.
  const from =
    author && author !== fields.senderName
      ? formatAddress(author, fields.sentRepresentingSmtpAddress)
      : formatAddress(fields.senderName, pickAddress(fields.senderSmtpAddress, fields.senderEmail));
  return [
    ['From', sent.get('From') || from],
    ['To', listRecipients('to') || sent.get('To')],
    ['Cc', listRecipients('cc') || sent.get('Cc')],
    ['Bcc', listRecipients('bcc')],
    ['Reply-To', sent.get('Reply-To') || findText(fields, TAGS.replyTo)],
    ['Date', sent.get('Date') || fields.clientSubmitTime || fields.messageDeliveryTime],
    ['Subject', fields.subject],
  ];
}

/** What an appointment or a contact has beside a message's fields. */
function listDetails(fields: FieldsData): Message['headers'] {
  const join = (...values: (string | undefined)[]) => [...new Set(values.filter(Boolean))].join('; ');
  return [
    ['Start', fields.apptStartWhole],
    ['End', fields.apptEndWhole],
    ['Time zone', fields.apptTZDefStartDisplay?.keyName],
    ['Repeats', FREQUENCIES[fields.apptRecur?.recurrencePattern.recurFrequency ?? 0]],
    ['Location', fields.apptLocation],
    ['Company', join(fields.companyName, fields.departmentName, fields.title)],
    ['E-mail', fields.email1EmailAddress],
    ['Phone', join(fields.businessTelephoneNumber, fields.mobileTelephoneNumber, fields.homeTelephoneNumber)],
    ['Address', join(fields.workAddress, fields.postalAddress)],
  ];
}

function readBody(fields: FieldsData): Message['body'] {
  const { body: text, html: bytes, compressedRtf, internetCodepage = 1252 } = fields;
  const isUnicode = bytes && isUtf8(bytes) && !bytes.includes(0x1b);
  const html = bytes
    ? decodeCodePage(bytes, isUnicode ? 65001 : internetCodepage)
    : (fields.bodyHtml ?? findText(fields, TAGS.ansiHtml));
  if (html || !compressedRtf?.length) return { html, text };
  const rtf = Buffer.from(decompressRTF(compressedRtf as unknown as number[]));
  const source = rtf.toString('latin1');
  if (text && source.slice(0, 200).includes('\\fromtext')) return { text };
  const inner = extractHtml(source);
  return inner === undefined ? { rtf, text } : { html: inner, text };
}

function readAttachment(reader: Reader, fields: FieldsData, number: number): Attachment {
  const { innerMsgContent, innerMsgContentFields: inner, dataId, attachMimeTag, pidContentId } = fields;
  const name = fields.fileName || fields.fileNameShort || fields.name || inner?.subject || `attachment-${number}`;
  const mediaType = attachMimeTag?.toLowerCase();
  const isInline = Boolean(fields.attachmentHidden || (pidContentId && mediaType?.startsWith('image/')));
  // An embedded object of another program is stored as an attached message is, but has no message class.
  if (innerMsgContent ? !inner?.messageClass : dataId === undefined) {
    const flaw = 'is a link or an embedded object, and the message does not hold it as a file. Save it on its own.';
    return { name, bytes: new Uint8Array(), isInline, flaw };
  }
  const bytes = reader.getAttachment(fields).content;
  if (innerMsgContent) return { name: `${name.replace(/\.msg$/i, '')}.msg`, bytes, isInline: false };
  return { name, bytes, isInline, mediaType };
}
