import { burn, type Entry } from '@kenjiuno/msgreader/lib/Burner.js';

export const HEADERS = 'From: Front Desk <desk@example.com>\r\nTo: guest@example.org\r\nSubject: Lease\r\n';
export const SHOWN_HEADERS = 'From: Front Desk <desk@example.com>\nTo: guest@example.org\nSubject: Lease\n';

/** One part of a message, in base64. `headers` are further lines, each with its line end. */
export function encodePart(type: string, content: string | Uint8Array, headers = ''): string {
  const encoded = Buffer.from(content).toString('base64').replace(/.{76}/g, '$&\r\n');
  return `Content-Type: ${type}\r\n${headers}Content-Transfer-Encoding: base64\r\n\r\n${encoded}\r\n`;
}

export const attach = (name: string, content: string | Uint8Array, type = 'application/octet-stream'): string =>
  encodePart(type, content, `Content-Disposition: attachment; filename="${name}"\r\n`);

export const joinParts = (type: string, ...parts: string[]): string =>
  `Content-Type: multipart/${type}; boundary="${type}"\r\n\r\n${parts.map((it) => `--${type}\r\n${it}`).join('')}--${type}--\r\n`;

export function makeMail(body: string, ...attachments: string[]): string {
  const text = encodePart('text/plain; charset=utf-8', body);
  return HEADERS + (attachments.length > 0 ? joinParts('mixed', text, ...attachments) : text);
}

export const makeMailbox = (...messages: string[]): string =>
  messages.map((message) => `From desk@example.com Tue Mar  3 10:00:00 2026\r\n${message}\r\n`).join('');

/** Properties by their tags in hex, and folders by their names. A text is stored in Unicode, and a number as a long. */
export interface OutlookItem {
  [tagOrFolder: string]: string | number | Uint8Array | OutlookItem;
}

const [FOLDER, STREAM, ROOT] = [1, 2, 5];

export function makeOutlookItem(item: OutlookItem): Buffer {
  const entries: Entry[] = [];
  const addStream = (name: string, bytes: Uint8Array) =>
    entries.push({ name, type: STREAM, length: bytes.length, binaryProvider: () => new Uint8Array(bytes) }) - 1;
  const addFolder = (name: string, content: OutlookItem): number => {
    const children: number[] = [];
    const index = entries.push({ name, type: entries.length === 0 ? ROOT : FOLDER, length: 0, children }) - 1;
    const numbers = [Buffer.alloc(index === 0 ? 32 : name.endsWith('000D') ? 24 : 8)];
    for (const [key, value] of Object.entries(content)) {
      const tag = key.replace('0x', '');
      if (typeof value === 'number')
        numbers.push(Buffer.from(new Uint32Array([Number(`0x${tag}0003`), 0, value, 0]).buffer));
      else if (typeof value === 'string')
        children.push(addStream(`__substg1.0_${tag}001F`, Buffer.from(value, 'utf16le')));
      else if (value instanceof Uint8Array) children.push(addStream(tag === key ? key : `__substg1.0_${tag}`, value));
      else children.push(addFolder(key, value));
    }
    children.push(addStream('__properties_version1.0', Buffer.concat(numbers)));
    return index;
  };
  addFolder('Root Entry', item);
  return Buffer.from(burn(entries));
}
