// Gives the messages of a mail file, whatever its format.
import { isAfsError } from '../../../common/errors.js';
import type { MailKind } from '../../../common/file-kinds.js';
import { splitMailbox, unwrapMessage } from './mailbox.js';
import { asBuffer, type Message } from './message.js';
import { readMime } from './mime.js';

/** One at a time, so that a large mailbox takes little memory. A damaged message in a mailbox does not stop the rest. */
export async function* readMessages(bytes: Uint8Array, kind: MailKind): AsyncGenerator<Message> {
  if (kind === 'msg') yield (await import('./outlook.js')).readOutlook(bytes);
  else if (kind === 'eml') yield readMime(unwrapMessage(asBuffer(bytes)));
  else for (const source of splitMailbox(unwrapMessage(asBuffer(bytes)))) yield readMime(source).catch(asDamaged);
}

function asDamaged(error: unknown): Message {
  if (!isAfsError(error)) throw error;
  return { headers: [], body: {}, attachments: [], flaw: 'The message is damaged, or has too many parts.' };
}
