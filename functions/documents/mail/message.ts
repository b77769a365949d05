// What the readers of MIME and of Outlook's format both give.

export interface Attachment {
  name: string;
  bytes: Uint8Array;
  /** Whether it is shown within the body, as a logo or a pasted picture is. */
  isInline: boolean;
  /** The media type that the sender gave it, in lower case. */
  mediaType?: string;
  /** Gives its text in the character set that the sender named, if one was named. */
  decode?: () => string;
  /** Why it has no bytes, as the end of a sentence that starts with its name. */
  flaw?: string;
}

export interface Message {
  /** Labels and values, in the order in which they are shown. An empty value is left out. */
  headers: [string, string | undefined][];
  /** The forms that the body has. The first that gives any text is shown. */
  body: { html?: string; rtf?: Uint8Array; text?: string };
  attachments: Attachment[];
  /** Why the body cannot be read, as a sentence. */
  flaw?: string;
}

export const ENCRYPTED = 'The message is encrypted. Open it in a mail program, and save a copy without encryption.';

export const formatAddress = (name = '', address = ''): string =>
  name && address && name !== address ? `${name} <${address}>` : name || address;

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
