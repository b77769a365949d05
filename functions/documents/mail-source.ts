// Tells e-mail from other text by its first lines. It loads no parser, so the main thread can ask about every file.

/** The line before each message of a mailbox, with the start of the header that follows it. */
export const MAILBOX_SEPARATOR =
  /^From (?:-? *|(?:- |.* (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? ).*\d:\d\d.*)\r?\n(?:>From |[!-9;-~]+ ?:)/;
/** What may stand before the headers: a BOM, empty lines, Apple Mail's count of bytes, and a mailbox's separator. */
const PREAMBLE = /^(?:\xef\xbb\xbf)?\s*(?:\d+ *\r?\n)?(From (?!:).*\r?\n)?/;
const HEADER_LINES = /^(?:>?\w[!-9;-~]* ?:.*(?:\r?\n[ \t].*)*(?:\r?\n|$))+/;
const MAIL_HEADERS =
  /^(?:from|to|cc|subject|date|received|return-path|delivered-to|message-id|mime-version|content-type) ?:/gim;
/** Notes and patches quote mail, HTTP requests have its form, and all are edited line by line. */
const NEVER_MAIL = /\.(md|markdown|mdx|rst|patch|diff|http)$/i;
const GIT_PATCH = /^From [\da-f]{40,64} /;

/** Whether a file starts as mail may. Its headers can be long, so more of it is then needed to tell. */
export function startsLikeMail(head: string): boolean {
  const { headers } = splitHeaders(head);
  return headers.search(MAIL_HEADERS) >= 0 || /^(x|arc|dkim)-/im.test(headers);
}

/** A message's header lines and what follows them. */
export function splitHeaders(source: string): { separator?: string; headers: string; body: string } {
  const [preamble = '', separator] = PREAMBLE.exec(source) ?? [];
  const rest = source.slice(preamble.length);
  const headers = HEADER_LINES.exec(rest)?.[0] ?? '';
  return { separator, headers, body: rest.slice(headers.length) };
}

/**
 * Under a name for mail, headers are enough. Under any other, a text is taken for mail only if it could not be read as it
 * stands, or is a mailbox with no ending to its name, as mail programs keep them. `head` is read as Latin-1.
 */
export function detectMail(head: string, name: string): 'eml' | 'mbox' | undefined {
  const { separator, headers, body } = splitHeaders(head);
  const count = headers.match(MAIL_HEADERS)?.length ?? 0;
  if (count === 0 || NEVER_MAIL.test(name)) return undefined;
  const isEncoded = hasEncodedBody(headers, body);
  const kind = separator && !/\.emlx?$/i.test(name) ? 'mbox' : 'eml';
  if (/\.(emlx?|mbox|mbx)$/i.test(name))
    return count > 1 || isEncoded || /^from:.*@/im.test(headers) ? kind : undefined;
  // A web page that Word saves as one file has no sender, and is often named `.doc`.
  const isAddressed = /^(?:from|received|subject):|^content-type:\s*multipart\/related/im.test(headers);
  if (count < 2 || !isAddressed || GIT_PATCH.test(separator ?? '')) return undefined;
  // A memo may start with "From the desk of".
  const isBareMailbox = separator && !/\.[^./]*$/.test(name) && MAILBOX_SEPARATOR.test(separator + headers);
  return isEncoded || isBareMailbox ? kind : undefined;
}

/** The body must bear the headers out, since a note may start with the headers of a message that it is about. */
function hasEncodedBody(headers: string, body: string): boolean {
  if (/^content-type:\s*multipart\//im.test(headers)) {
    const boundary = /boundary\s*=\s*"?([^"\s;]+)/i.exec(headers)?.[1];
    return body.includes(`\n--${boundary}`);
  }
  if (/^content-transfer-encoding:\s*base64/im.test(headers)) return /^\s+[A-Za-z\d+/]+=*\r?(\n|$)/.test(body);
  return /^content-transfer-encoding:\s*quoted-printable/im.test(headers) && /=([\dA-F]{2}|\r?\n)/.test(body);
}
