// The text of an e-mail or a mailbox: each message's headers and body, and then its attachments.
import { ignoring, isAfsError } from '../../../common/errors.js';
import { isMailKind, type MailKind } from '../../../common/file-kinds.js';
import { quote } from '../../../common/quote.js';
import { detectKind } from '../kind.js';
import { nameAttachment, nestLocations } from '../locations.js';
import { labelled, Markdown, oneLine, remark, textCounter } from '../markdown.js';
import { mendWindows1252 } from './code-pages.js';
import { writeHtml } from './html.js';
import { isLogo } from './logos.js';
import type { Attachment, Message } from './message.js';
import { readMessages } from './messages.js';
import { writeTextAttachment } from './text-attachment.js';

/** Gives a document's or an image's finished text, or throws a refusal. */
type AttachmentReader = (bytes: Uint8Array, name: string) => Promise<string>;

/** How deep messages may be attached to each other. */
const MOST_DEPTH = 8;

/**
 * `readAttachment` is called once for each document and image, those of attached messages too. Its lines stand in the
 * text in the order of the calls, unchanged but for their marks.
 */
export async function mailText(bytes: Uint8Array, kind: MailKind, readAttachment: AttachmentReader): Promise<string> {
  const count = textCounter();
  const pieces: string[] = [];
  for await (const piece of writeMessages(bytes, kind, [], { readAttachment, depth: 0 })) {
    count(piece);
    pieces.push(piece);
  }
  return pieces.join('');
}

/** Every attachment that has bytes, in order. `message` counts from 1, and an attached message is one attachment. */
export async function* listAttachments(
  bytes: Uint8Array,
  kind: MailKind,
  onLeftOut?: (sentence: string) => void,
): AsyncGenerator<{ name: string; bytes: Uint8Array; message: number; isInline: boolean }> {
  let message = 0;
  for await (const { attachments, flaw } of readMessages(bytes, kind)) {
    message++;
    if (flaw) onLeftOut?.(kind === 'mbox' ? `Message ${message}: ${flaw}` : flaw);
    for (const { name, bytes, isInline, flaw } of attachments) {
      if (flaw) onLeftOut?.(`The attachment ${quote(name)} ${flaw}`);
      else yield { name: mendWindows1252(name), bytes, message, isInline };
    }
  }
}

interface Context {
  readAttachment: AttachmentReader;
  depth: number;
}

function write(fill: (out: Markdown) => void): string {
  const out = new Markdown();
  fill(out);
  return out.toString();
}

const writeMark = (place: string[]): string => write((out) => out.mark(place.join(', ')));

/** A search knows by these first words that it has missed something. */
const writeFlaw = (sentence = ''): string => write((out) => out.add(remark('Attachment not read', sentence)));

/** Gives pieces of finished text. `outer` is the location of the file, if it is an attachment itself. */
async function* writeMessages(bytes: Uint8Array, kind: MailKind, outer: string[], context: Context) {
  let number = 0;
  for await (const message of readMessages(bytes, kind)) {
    const place = kind === 'mbox' ? [...outer, `message ${++number}`] : outer;
    const attachments = message.attachments
      .filter((it) => !isLogo(it))
      .map((it) => ({ ...it, name: mendWindows1252(it.name) }));
    const headers = write((out) => {
      for (const [label, value = ''] of message.headers) out.add(labelled(label, mendWindows1252(value)));
      out.add(labelled('Attachments', attachments.map(({ name }) => name).join(', ')));
    });
    const body = (await writeBody(message.body)) + writeFlaw(message.flaw);
    yield `${place.length > 0 ? writeMark(place) : ''}${headers}${headers && body ? '\n' : ''}${body}`;
    for (const it of attachments) yield* writeAttachment(it, [...place, nameAttachment(oneLine(it.name))], context);
  }
}

/** HTML and RTF come before plain text, which loses tables and gives struck words as if they stood. */
async function writeBody({ html, rtf, text = '' }: Message['body']): Promise<string> {
  const readRtf = async (bytes: Uint8Array) => (await import('../other/other.js')).otherDocumentText(bytes, 'rtf');
  const rich = html
    ? write((out) => writeHtml(mendWindows1252(html), out))
    : rtf && (await readRtf(rtf).catch(text ? ignoring('unsupported_encoding') : undefined));
  // The marks of an RTF body, such as `[footnotes]`, would end the message's own location.
  return rich ? nestLocations(rich) : write((out) => out.add(mendWindows1252(text)));
}

async function* writeAttachment(attachment: Attachment, place: string[], context: Context): AsyncGenerator<string> {
  const { name, bytes, flaw } = attachment;
  const kind = detectKind(bytes, name);
  const mark = writeMark(place);
  const refuse = (reason: string) => writeFlaw(`The file ${quote(name)} ${reason}`);
  try {
    if (flaw) yield mark + refuse(flaw);
    else if (!kind) {
      const out = new Markdown();
      const missed = await writeTextAttachment(attachment, out);
      yield mark + out.toString() + writeFlaw(missed);
    } else if (!isMailKind(kind)) {
      const text = nestLocations(await context.readAttachment(bytes, name), place.join(', '));
      yield text.startsWith(`[${place.join(', ')}, `) ? text : mark + text;
      if (kind === 'zip') yield refuse('is a ZIP archive, whose files are only listed. Unpack it to read them.');
    } else if (context.depth < MOST_DEPTH)
      yield* writeMessages(bytes, kind, place, { ...context, depth: context.depth + 1 });
    else yield mark + refuse(`lies within more than ${MOST_DEPTH} attached messages. Save it on its own.`);
  } catch (error) {
    // A reader's own fault on one odd file must not cost the rest of a mailbox.
    const isRefusal = isAfsError(error, 'unsupported_encoding', 'too_large');
    yield mark + (isRefusal ? writeFlaw(error.message) : refuse('could not be read. Save it on its own.'));
  }
}
