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
  const isHtml = mediaType === 'text/html' || /\.x?html?$/i.test(name);
  const isUnicode = typeof file === 'object' && (file.form !== 'ascii' || !decode);
  const text = isUnicode ? file.text : mendWindows1252(decode?.() ?? (await decodeUnlabelled(bytes, isHtml)));
  if (/^\s*BEGIN:VCALENDAR/i.test(text)) writeCalendar(text, out);
  else if (isHtml) writeHtml(text, out);
  // Two tabs in a row stand for an empty cell, which one space would lose.
  else out.add(/\.(tsv|tab|csv|xls)$/i.test(name) ? text.replaceAll('\t', ' | ') : text);
  if (isUnicode || !text.includes('\ufffd')) return undefined;
  return `The file ${quote(name)} is in an unknown encoding, so some of its characters are missing. Save it as UTF-8.`;
}

/** Only a web page names its own encoding. In any other file, the bytes that are not UTF-8 are marked. */
async function decodeUnlabelled(bytes: Uint8Array, isHtml: boolean): Promise<string> {
  const charset = isHtml ? HTML_CHARSET.exec(asBuffer(bytes).toString('latin1', 0, 4096))?.[1] : undefined;
  const file = charset && (await isLegacyEncoding(charset)) ? await tryDecode(bytes, charset) : undefined;
  return typeof file === 'object' ? file.text : asBuffer(bytes).toString();
}
