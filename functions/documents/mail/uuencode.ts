// Mail from older systems carries its files within a plain body, between the lines `begin 644 name` and `end`.
import type { Attachment, Message } from './message.js';

const BLOCK = /^begin [0-7]{3,4} (.+)\n([!-M][ -`\n]*?)\nend$/gm;
const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

/** Makes attachments of the files in a message's plain body. */
export function detachUuencoded(message: Message): Message {
  const found: Attachment[] = [];
  const text = message.body.text?.replace(BLOCK, (_, name: string, lines: string) => {
    found.push({ name, bytes: Buffer.concat(lines.split('\n').map(decodeLine)), isInline: false });
    return '';
  });
  return { ...message, body: { ...message.body, text }, attachments: [...found, ...message.attachments] };
}

/** Each character stands for six bits, as in base64, and the first for the number of bytes. */
function decodeLine(line: string): Buffer {
  const [length = 0, ...values] = Array.from(line, (character) => (character.charCodeAt(0) - 32) & 63);
  const bytes = Buffer.alloc(length);
  bytes.write(values.map((value) => BASE64[value]).join(''), 'base64');
  return bytes;
}
