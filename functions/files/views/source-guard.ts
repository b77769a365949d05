// E-mail and RTF are stored as text, but the reading tools show a view of them. A model aims its changes at that view,
// so these refuse the changes that would do something else to the source. Programs read the source, and are not asked.
import { AfsError, isAfsError } from '../../../common/errors.js';
import { type FileKind, isMailKind, isStoredAsText } from '../../../common/file-kinds.js';
import { quote } from '../../../common/quote.js';
import { detectKind } from '../../documents/kind.js';
import { MAILBOX_SEPARATOR, splitHeaders } from '../../documents/mail-source.js';
import type { Edited } from '../../text/lines.js';
import { nameKind, suggestNewFile } from './guard.js';

/** The header of a part that is not the message's own words. */
const ATTACHMENT = /^content-(disposition:\s*attachment|type:\s*(?!\s|multipart\/|text\/(plain|html)))/im;
/** A source with any of these says its words in another form than the view does. */
const ENCODING =
  /^content-(transfer-encoding:\s*(base64|quoted-printable)|type:\s*(?!\s|text\/plain))|=\?[\w-]+\?[bq]\?/im;
const SHOWN_HEADERS = /^(from|to|cc|bcc|reply-to|date|subject):.*(\r?\n[ \t].*)*\r?\n?/gim;
/** A message that is not encoded loses nothing with these. */
const PLAIN_HEADERS = /^(mime-version|content-type|content-transfer-encoding):.*(\r?\n[ \t].*)*/gim;
/** What a view adds to the headers that it shows. */
const VIEW_HEADERS = /^attachments:.*/gim;
/** All of RTF that is not plain words: a font's name, data in hex, a control word, a sign, or what must be escaped. */
const RTF_SYNTAX = /\\(?:f\d|fcharset|fldinst)[^{};\n]{0,200};|[\da-f]{32,}|\\[a-z]+-?\d*|\\'..|\\.|[{}]|[^\0-~]/gis;

function refusal(path: string, kind: FileKind, reason: string, otherWay?: string): AfsError {
  const cause = `The file ${quote(path)} is ${nameKind(kind)}, and reading it shows its text, not its source`;
  const advice =
    otherWay ??
    `To change the file itself, overwrite it with whole ${kind === 'rtf' ? 'RTF source' : 'MIME source, with a MIME-Version header'}`;
  const message = `${cause}. ${reason}, so it was left alone. ${suggestNewFile(path)}. ${advice}.`;
  return new AfsError('unsupported_encoding', message);
}

const asLatin1 = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');

/** A plain body may quote the header of a part, and so may a view. */
function hasAttachments(source: string): boolean {
  const { separator, headers } = splitHeaders(source);
  return (separator !== undefined || ENCODING.test(headers)) && ATTACHMENT.test(source);
}

const hasHiddenHeaders = (source: Uint8Array, ignored: RegExp): boolean =>
  splitHeaders(asLatin1(source)).headers.replace(SHOWN_HEADERS, '').replace(ignored, '').trim() !== '';

/** Throws unless the new bytes are source too, and so are not the view written back. */
export function checkSourceOverwrite(path: string, old: Uint8Array, fresh: Uint8Array): void {
  const kind = detectKind(old, path);
  if (!isStoredAsText(kind)) return;
  // The view of a single message starts with headers too, so its attachments are what tells it from source.
  if (isMailKind(kind) && hasAttachments(asLatin1(old)) && !hasAttachments(asLatin1(fresh)))
    throw refusal(
      path,
      kind,
      'The new text would lose its attachments',
      'To replace the file all the same, delete it first',
    );
  // What has only the headers that the view shows would lose all else, such as an HTML body or the message's id.
  const isAllShown = kind === 'eml' && !ENCODING.test(asLatin1(old)) && !hasHiddenHeaders(old, PLAIN_HEADERS);
  const freshKind = detectKind(fresh, kind === 'rtf' ? '' : 'a.mbox');
  const isSource = kind === 'eml' ? isMailKind(freshKind) && hasHiddenHeaders(fresh, VIEW_HEADERS) : freshKind === kind;
  if (!isSource && !isAllShown) throw refusal(path, kind, 'The new text is no such source');
}

/** Runs an edit of a file's text, and throws unless it does to a source just what it would do to the view. */
export type SourceGuard = (file: { path: string; bytes: Uint8Array; text: string }, edit: () => Edited) => Edited;

export const guardSourceAppend: SourceGuard = ({ path, bytes, text }, edit) => {
  const [kind, edited] = [detectKind(bytes, path), edit()];
  if (!isStoredAsText(kind) || takesMore(kind, text, edited.text.slice(text.length))) return edited;
  throw refusal(path, kind, 'Text at its end would not be part of it');
};

export const guardSourceEdit: SourceGuard = ({ path, bytes, text }, edit) => {
  const kind = detectKind(bytes, path);
  if (!isStoredAsText(kind)) return edit();
  let edited: Edited;
  try {
    edited = edit();
  } catch (error) {
    if (!isAfsError(error, 'no_match') || (kind !== 'rtf' && !ENCODING.test(text))) throw error;
    throw new AfsError('no_match', refusal(path, kind, 'The source does not have that text as it is shown').message);
  }
  // Only a replacement of text counts its matches. Every other edit goes by line numbers.
  if (!('count' in edited)) throw refusal(path, kind, 'The source has other line numbers');
  const listHidden = kind === 'rtf' ? listRtfSyntax : listHiddenParts;
  if (listHidden(text) === listHidden(edited.text)) return edited;
  throw refusal(path, kind, 'The replacement would change or break what is not shown');
};

/** A mailbox takes further messages, and a source that is being written in pieces takes the next. */
function takesMore(kind: FileKind, source: string, added: string): boolean {
  if (kind === 'rtf') {
    const braces = source.replace(/\\.|[^{}\\]+/gs, '');
    return braces.replaceAll('}', '').length * 2 > braces.length || !added.trim();
  }
  if (kind === 'mbox' && MAILBOX_SEPARATOR.test(added.trimStart())) return true;
  const last = kind === 'mbox' ? source.slice(source.lastIndexOf('\nFrom ') + 1) : source;
  const { headers } = splitHeaders(last);
  if (/^content-type:\s*multipart\//im.test(headers)) return !/\n--.+--\s*$/.test(last.slice(-1000));
  return !/^content-transfer-encoding:\s*base64/im.test(headers);
}

const listRtfSyntax = (source: string): string | undefined => source.match(RTF_SYNTAX)?.join();

/** What a replacement must leave as it is: the headers that are not shown, and whatever is encoded. */
function listHiddenParts(source: string): string {
  const parts = source.split(/^(?=From .*\d:\d\d)/m).map((message) => {
    const { separator, headers, body } = splitHeaders(message);
    const hidden = headers.replace(SHOWN_HEADERS, '');
    // A new character would be saved in the file's encoding, and read in the one that the message names.
    const beyondAscii = /charset=(?!"?utf-8)/i.test(hidden) ? body.match(/[^\0-~]/g) : [];
    return [separator, hidden, headers.match(/=\?\S+\?=/g), ENCODING.test(hidden) ? body : beyondAscii];
  });
  return JSON.stringify(parts);
}
