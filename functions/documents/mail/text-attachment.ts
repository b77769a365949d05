// Writes an attachment that is neither a document nor an image.
import { quote } from '../../../common/quote.js';
import { isLegacyEncoding, tryDecode } from '../../text/encoding.js';
import type { Markdown } from '../markdown.js';
import { writeCalendar } from './calendar.js';
import { mendWindows1252 } from './code-pages.js';
import { writeHtml } from './html.js';
import { type Attachment, asBuffer } from './message.js';

const HTML_CHARSET = /<meta[^>]{0,200}charset=["']?([\w-]+)/i;

/** Gives a sentence if the attachment could not be read, or only in part. */
export async function writeTextAttachment(attachment: Attachment, out: Markdown): Promise<string | undefined> {
  const { name, bytes, mediaType, decode } = attachment;
  const file = await tryDecode(bytes);
  if (file === 'binary') return `The file ${quote(name)} is in a format that cannot be read.`;
  const head = asBuffer(bytes).toString('latin1', 0, 4096);
  // Programs also send a web page under a name such as report.xls.
  const isHtml = mediaType === 'text/html' || /\.x?html?$/i.test(name) || /^\W*<(!doctype )?html/i.test(head);
  const isUnicode = typeof file === 'object' && (file.form !== 'ascii' || !decode);
  const text = isUnicode
    ? file.text
    : mendWindows1252(decode?.() ?? (await decodeUnlabelled(bytes, isHtml ? head : '')));
  if (/^\s*BEGIN:VCALENDAR/i.test(text)) writeCalendar(text, out);
  else if (isHtml) writeHtml(text, out);
  // Two tabs in a row stand for an empty cell, which one space would lose.
  else out.add(/\.(tsv|tab|csv|xls)$/i.test(name) ? text.replaceAll('\t', ' | ') : text);
  if (isUnicode || !text.includes('\ufffd')) return undefined;
  return `The file ${quote(name)} is in an unknown encoding, so some of its characters are missing. Save it as UTF-8.`;
}

/** Only a web page names its own encoding. In any other file, the bytes that are not UTF-8 are marked. */
async function decodeUnlabelled(bytes: Uint8Array, htmlHead: string): Promise<string> {
  const charset = HTML_CHARSET.exec(htmlHead)?.[1];
  const file = charset && (await isLegacyEncoding(charset)) ? await tryDecode(bytes, charset) : undefined;
  return typeof file === 'object' ? file.text : asBuffer(bytes).toString();
}
