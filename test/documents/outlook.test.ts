import iconv from 'iconv-lite';
import { expect, it } from 'vitest';
import { documentText } from '../../functions/documents/convert.js';
import { attach, encodePart, joinParts, makeOutlookItem, type OutlookItem } from './make-mail.js';
import { makeDocx } from './make-office.js';

/** The bytes do not start their buffer, as those of an attachment may not. */
function read(item: OutlookItem): Promise<string> {
  const padded = Buffer.concat([Buffer.alloc(7), makeOutlookItem({ '0x001A': 'IPM.Note', ...item })]);
  return documentText(padded.subarray(7), 'upload');
}

/** Outlook's frame around RTF, in the form that is not compressed. */
function frameRtf(rtf: string): Buffer {
  const sizes = Buffer.from(new Uint32Array([rtf.length + 12, rtf.length]).buffer);
  return Buffer.concat([sizes, Buffer.from(`MELA\0\0\0\0${rtf}`, 'latin1')]);
}

it('reads the people, the body, an attached file and an attached message', async () => {
  const text = await read({
    '0x0037': 'Lease',
    '0x0C1A': 'Front Desk',
    '0x0C1F': '/O=EXCHANGE/CN=DESK',
    '0x5D01': 'desk@example.com',
    '0x1000': 'Thirty days.',
    '__recip_version1.0_#00000000': { '0x3001': 'Guest', '0x39FE': 'guest@example.org', '0x0C15': 1 },
    '__recip_version1.0_#00000001': { '0x3003': 'audit@example.org', '0x0C15': 3 },
    '__attach_version1.0_#00000000': { '0x3707': 'offer.docx', '0x37010102': makeDocx(['heron']) },
    '__attach_version1.0_#00000001': {
      '0x3001': 'Earlier',
      '__substg1.0_3701000D': { '0x001A': 'IPM.Note', '0x1000': 'egret' },
    },
    '__attach_version1.0_#00000002': { '0x3001': 'Chart', '__substg1.0_3701000D': { WordDocument: Buffer.alloc(9) } },
  });
  expect(text.split('\n')).toEqual([
    ...['From: Front Desk <desk@example.com>', 'To: Guest <guest@example.org>', 'Bcc: audit@example.org'],
    ...['Subject: Lease', 'Attachments: offer.docx, Earlier.msg, Chart', '', 'Thirty days.'],
    ...['[attachment offer.docx]', 'heron', '[attachment Earlier.msg]', 'egret', '[attachment Chart]'],
    expect.stringMatching(/^> Attachment not read: .*embedded object/),
    '',
  ]);
});

it.each([
  ['its own code page', { '0x3FFD': 1251 }, 'cp1251', 'Договор'],
  ['the code page that it was sent in', { '0x3FDE': 50220 }, 'cp932', '契約書'],
  ['its locale', { '0x3FDE': 65001, '0x3FF1': 0x404 }, 'cp950', '契約'],
  ['no sign', {}, 'cp1252', '€ für'],
])('decodes a message that is not in Unicode by %s', async (_, signs, encoding, word) => {
  const bytes = iconv.encode(word, encoding);
  expect(await read({ ...signs, '0x0037001E': bytes, '0x1000001E': bytes })).toBe(`Subject: ${word}\n\n${word}\n`);
});

it.each([
  ['HTML', { '0x3FDE': 1251, '0x10130102': iconv.encode('<s>30</s> дней', 'cp1251') }],
  ['RTF', { '0x10090102': frameRtf("{\\rtf1\\ansi\\ansicpg1251 {\\strike 30} \\'e4\\'ed\\'e5\\'e9\\par}") }],
  [
    'HTML within RTF',
    {
      '0x10090102': frameRtf(
        "{\\rtf1\\ansi\\ansicpg1252\\fromhtml1{\\fonttbl{\\f1\\fswiss\\fcharset204 Arial;}}{\\*\\htmltag84 <s>}\\htmlrtf x\\htmlrtf0 30{\\*\\htmltag92 </s>} {\\f1\\'e4\\'ed}\\u1077?\\u1081?}",
      ),
    },
  ],
])('reads a body that is only %s', async (_, body) => {
  expect(await read(body)).toBe('~~30~~ дней\n');
});

it('reads a signed message, which Outlook keeps as one attachment', async () => {
  const signed = joinParts(
    'signed',
    encodePart('text/plain', 'heron'),
    attach('a.p7s', '\0', 'application/pkcs7-signature'),
  );
  const attachment = { '0x370E': 'multipart/signed', '0x37010102': Buffer.from(signed) };
  expect(await read({ '0x0037': 'Lease', '__attach_version1.0_#00000000': attachment })).toBe(
    'Subject: Lease\n\nheron\n',
  );
});

it('refuses a message that is cut off', async () => {
  const item = makeOutlookItem({ '0x1000': 'heron '.repeat(2000) });
  for (const length of [600, item.length / 2])
    await expect(documentText(item.subarray(0, length), 'a.msg')).rejects.toThrow(/"a.msg" is damaged/);
});
