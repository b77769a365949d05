// Takes the messages out of the files that hold them as text.
import { MAILBOX_SEPARATOR } from '../mail-source.js';

/** Enough for a separator and the name of the header after it. */
const SEPARATOR_BYTES = 1200;

/** Leaves out a BOM, empty lines at the start, and the length and the property list that Apple Mail puts around a message. */
export function unwrapMessage(file: Buffer): Buffer {
  const [start = '', length] = /^(?:\xef\xbb\xbf)?\s*(?:(\d+) *\r?\n)?/.exec(file.toString('latin1', 0, 1024)) ?? [];
  return file.subarray(start.length, length ? start.length + Number(length) : undefined);
}

/** A mailbox's messages. A line of a body that merely starts with "From " does not part two of them. */
export function* splitMailbox(mailbox: Buffer): Generator<Buffer> {
  let start = 0;
  for (let at = mailbox.indexOf('\nFrom '); at >= 0; at = mailbox.indexOf('\nFrom ', at + 1)) {
    if (!MAILBOX_SEPARATOR.test(mailbox.toString('latin1', at + 1, at + SEPARATOR_BYTES))) continue;
    yield unescapeLines(mailbox.subarray(start, at + 1));
    start = at + 1;
  }
  yield unescapeLines(mailbox.subarray(start));
}

/** A mailbox puts `>` before each line of a body that starts with "From ". */
function unescapeLines(message: Buffer): Buffer {
  const pieces: Buffer[] = [];
  let start = 0;
  for (let at = message.indexOf('\n>From '); at >= 0; at = message.indexOf('\n>From ', start)) {
    pieces.push(message.subarray(start, at + 1));
    start = at + 2;
  }
  return start === 0 ? message : Buffer.concat([...pieces, message.subarray(start)]);
}
