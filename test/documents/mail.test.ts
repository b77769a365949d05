import iconv from 'iconv-lite';
import { describe, expect, it } from 'vitest';
import { documentText } from '../../functions/documents/convert.js';
import { lineLocator } from '../../functions/documents/locations.js';
import { listAttachments, mailText } from '../../functions/documents/mail/mail.js';
import { PAGE_NOTES } from '../../functions/documents/marks.js';
import { makeImage } from './make-image.js';
import { attach, encodePart, HEADERS, joinParts, makeMail, makeMailbox, SHOWN_HEADERS } from './make-mail.js';
import { makeDocx, zipOf } from './make-office.js';
import { makeLockedPdf, makePdf } from './make-pdf.js';

const read = (source: string | Buffer, name = 'a.eml') => documentText(Buffer.from(source), name);
const readBody = async (part: string) => (await read(HEADERS + part)).replace(`${SHOWN_HEADERS}\n`, '');
const readHtml = (html: string) => readBody(encodePart('text/html; charset=utf-8', html));
const locate = (text: string, words: string) =>
  lineLocator(text)(text.split('\n').findIndex((line) => line.includes(words)) + 1);

describe('a message', () => {
  it.each([
    ['<p>Pay <span style="color:#FFF">now</span></p>', true],
    ['<p style="background:navy">Pay <font color="white">now</font></p>', false],
    ['<style>.a{display:none}.a{color:red}</style><p>Pay <span class="a">now</span></p>', true],
    ['<style>@media (max-width:9px){.a{display:none}}</style><p>Pay <span class="a">now</span></p>', false],
  ])('marks text as hidden only if no screen shows it: %s', async (html, isHidden) => {
    expect(await readHtml(html)).toBe(isHidden ? 'Pay\n> Hidden text: now\n' : 'Pay now\n');
  });

  it("is read although an attachment's reader fails in an unforeseen way", async () => {
    const source = Buffer.from(makeMail('A heron.', attach('a.pdf', makePdf([['Cover']]))));
    expect(await mailText(source, 'eml', () => Promise.reject(new RangeError()))).toMatch(
      /A heron\..*> Attachment not read: The file "a.pdf" could not be read/s,
    );
  });

  it("gives the headers that people search for, with the sender's own date", async () => {
    const source = [
      'Received: from relay.example.com',
      'From: =?utf-8?q?R=C3=A9ception?= <desk@example.com>',
      'To: a@example.org,\r\n "Sales, North" <b@example.org>',
      'Cc: Team: c@example.org;',
      'Bcc: d@example.org',
      'Reply-To: e@example.org',
      'Date: Tue, 3 Mar 2026 23:30:00 -0800',
      'Subject: =?iso-8859-1?q?K=FCndigung?=',
      'Content-Type: text/plain; charset=windows-1252',
      'Content-Transfer-Encoding: quoted-printable',
      '',
      'Notice of termi=\r\nnation: =80 500.',
    ];
    expect((await read(source.join('\r\n'))).split('\n')).toEqual([
      'From: Réception <desk@example.com>',
      'To: a@example.org, Sales, North <b@example.org>',
      'Cc: Team: c@example.org;',
      'Bcc: d@example.org',
      'Reply-To: e@example.org',
      'Date: Tue, 3 Mar 2026 23:30:00 -0800',
      'Subject: Kündigung',
      '',
      'Notice of termination: € 500.',
      '',
    ]);
  });

  it.each([
    ['a BOM', (source: string) => `\ufeff${source}`],
    ['LF line ends', (source: string) => source.replaceAll('\r', '')],
    ["a mailbox's first line", (source: string) => makeMailbox(source)],
    ["Apple Mail's wrapping", (source: string) => `${source.length}  \n${source}<plist></plist>`],
  ])('reads the same with %s', async (_, save) => {
    expect(await read(save(makeMail('Thirty days.')))).toBe(`${SHOWN_HEADERS}\nThirty days.\n`);
  });

  it.each([
    ['koi8-r', 'Договор'],
    ['shift_jis', '契約書'],
    ['gb2312', '合同'],
  ])('decodes a body and an attachment in %s', async (charset, word) => {
    const [type, bytes] = [`text/plain; charset=${charset}`, iconv.encode(word, charset)];
    expect(await read(Buffer.concat([Buffer.from(`${HEADERS}Content-Type: ${type}\r\n\r\n`), bytes]))).toContain(word);
    expect(await read(makeMail('', attach('a.txt', bytes, type)))).toMatch(new RegExp(`a.txt]\n${word}\n$`));
  });

  it('gives an invitation with its own times, not those of its time zone', async () => {
    const calendar = [
      ...['BEGIN:VCALENDAR', 'BEGIN:VTIMEZONE', 'DTSTART:16010101T030000', 'END:VTIMEZONE', 'BEGIN:VEVENT'],
      ...['SUMMARY:Hand\r\n over\\, keys', 'DTSTART;TZID=Europe/Berlin:20260303T100000'],
      ...['ATTENDEE;CN="Desk: North";PARTSTAT=DECLINED:mailto:a@example.org', 'END:VEVENT', 'END:VCALENDAR'],
    ];
    expect(await read(HEADERS + encodePart('text/calendar', calendar.join('\r\n')))).toContain(
      '.ics]\nEvent: Handover, keys\nStart: 2026-03-03 10:00 (Europe/Berlin)\nAttendee: Desk: North <a@example.org> (declined)\n',
    );
  });

  it('is read if it is signed, and named if it is encrypted', async () => {
    const text = encodePart('text/plain', 'Thirty days.');
    const signature = attach('smime.p7s', '\0', 'application/pkcs7-signature');
    expect(await readBody(joinParts('signed', text, signature))).toBe('Thirty days.\n');
    const wrap = (type: string) => {
      const start = Buffer.from(
        `308006092a864886f70d0107${type}a0803080020101308006092a864886f70d010701a0802480`,
        'hex',
      );
      const pieces = [text.slice(0, 50), text.slice(50)].map((it) =>
        Buffer.from(`\x04${String.fromCharCode(it.length)}${it}`),
      );
      return attach('smime.p7m', Buffer.concat([start, ...pieces, Buffer.alloc(8)]), 'application/pkcs7-mime');
    };
    expect(await readBody(wrap('02'))).toBe('Thirty days.\n');
    const pgp = joinParts('encrypted', encodePart('application/pgp-encrypted', 'Version: 1'), attach('a.asc', 'x'));
    for (const part of [wrap('03'), pgp])
      expect(await readBody(part)).toMatch(/^> Attachment not read: .* encrypted.*\n$/);
  });
});

describe('an HTML body', () => {
  it.each([
    ['<style>p{}</style><p>due in <s>30</s>60\n days, 10<sup>6</sup>&nbsp;&euro;</p>', 'due in ~~30~~60 days, 10^6 €'],
    ['<style>.old{text-decoration:line-through}</style><b class="a old">9</b> 8', '~~9~~ 8'],
    ['<h2>Terms</h2><ol start=3 type=a><li><p>One<li>Two</ol><ul><li>Three</ul>', '## Terms\nc. One\nd. Two\n- Three'],
    ['See <a href="https://example.com/a">this</a> page', 'See this page\nLink: https://example.com/a'],
    ['Pay <span style="display:none">nothing</span>now', 'Pay now\n> Hidden text: nothing'],
    ['<div style="font-size:0"><p style="font-size:14px">Shown</p></div>', 'Shown'],
    ['Yes<blockquote>Agreed?</blockquote>', 'Yes\n\\> Agreed?'],
    [`${'<div>'.repeat(5000)}Deep`, 'Deep'],
  ])('reads as it is shown (%#)', async (html, text) => {
    expect(await readHtml(html)).toBe(`${text}\n`);
  });

  it('keeps figures in their rows and under their headings, within tables for layout', async () => {
    const data = '<tr><th>Unit<th>Q1<th>Q2<tr><td rowspan=2>North<td><td>5<tr><td>6<td>7<tr><td colspan=2>Total<td>12';
    const html = `<table><tr><td>Rent<td><table>${data}</table><tr><td>Deposit<td>900</table>`;
    expect((await readHtml(html)).split('\n')).toEqual([
      ...['Rent', '| Unit | Q1 | Q2 |', '|---|---|---|', '| North |  | 5 |', '| North | 6 | 7 |', '| Total |  | 12 |'],
      ...['', 'Deposit | 900', ''],
    ]);
  });

  it('is given once, in place of the plain one', async () => {
    const forms = [encodePart('text/plain', '30 60'), encodePart('text/html', '<del>30</del> 60')];
    expect(await readBody(joinParts('alternative', ...forms))).toBe('~~30~~ 60\n');
  });
});

describe('attachments', () => {
  it('are read, and located by their message, name and page', async () => {
    const inner = makeMail('egret', attach('Offer, final.docx', makeDocx(['stork'])));
    const second = makeMail(
      'crane',
      attach('lease.pdf', makePdf([['a'], ['heron']])),
      attach('old', inner, 'message/rfc822'),
    );
    const text = await read(makeMailbox(makeMail('ibis'), second), 'a.mbox');
    expect(['ibis', 'crane', 'heron', 'egret', 'stork'].map((word) => locate(text, word))).toEqual([
      'message 1',
      'message 2',
      'message 2, attachment lease.pdf, page 2',
      'message 2, attachment old.eml',
      'message 2, attachment old.eml, attachment "Offer, final.docx"',
    ]);
    expect(text).toContain('\nAttachments: lease.pdf, old.eml\n');
  });

  it.each([
    ['locked.pdf', makeLockedPdf(), /password/],
    ['all.zip', zipOf({ 'inside.txt': 'x' }), /only listed/],
    ['data.bin', Buffer.alloc(99), /format that cannot be read/],
    ['winmail.dat', Buffer.from('789f3e220000', 'hex'), /save it as \.msg/],
    ['a.csv', Buffer.from('caf\xe9', 'latin1'), /unknown encoding/],
  ])('get one line if, like %s, they cannot be read', async (name, bytes, cause) => {
    const text = await read(makeMail('Body', attach(name, bytes), attach('next.txt', 'heron')));
    expect(text.match(/^> Attachment not read.*/gm)).toEqual([expect.stringMatching(cause)]);
    expect([locate(text, '> Attachment'), locate(text, 'heron')]).toEqual([
      `attachment ${name}`,
      'attachment next.txt',
    ]);
  });

  it('go to their reader once each and in order, but for logos, and keep its lines', async () => {
    const inline = (width: number) =>
      encodePart('image/png', makeImage('png', width, 100), 'Content-Disposition: inline\r\n');
    const scan = attach('scan.png', makeImage('png', 2, 2));
    const source = Buffer.from(makeMail('', inline(300), scan, inline(600), attach('a.eml', makeMail('', scan))));
    let calls = 0;
    const text = await mailText(source, 'eml', async () => `[page 1]\n${PAGE_NOTES.noText}\n> Comment: ${++calls}\n`);
    const places = ['scan.png', 'attachment-3.png', 'a.eml, attachment scan.png'];
    expect(text.match(/^.*page 1\]\n.*\n.*/gm)).toEqual(
      places.map((place, at) => `[attachment ${place}, page 1]\n${PAGE_NOTES.noText}\n> Comment: ${at + 1}`),
    );
  });

  it('are taken out of a plain body that has them in uuencode', async () => {
    const body = 'See below.\nbegin 644 a.txt\n(02!H97)O;BX`\n`\nend\nRegards';
    expect(await read(makeMail(body))).toContain('See below.\nRegards\n[attachment a.txt]\nA heron.\n');
  });

  it('are followed only so deep', async () => {
    const nest = (depth: number): string =>
      depth === 0 ? makeMail('heron') : makeMail('', attach('a.eml', nest(depth - 1)));
    expect(await read(nest(8))).toContain('heron');
    expect(await read(nest(9))).toMatch(/> Attachment not read: .*more than 8/);
  });

  it('are listed with their bytes and their message', async () => {
    const inner = makeMail('', attach('deep.txt', 'x'));
    const mailbox = makeMailbox(makeMail(''), makeMail('', attach('a.txt', 'heron'), attach('b.eml', inner)));
    const listed = [];
    for await (const it of listAttachments(Buffer.from(mailbox), 'mbox'))
      listed.push([it.message, it.name, Buffer.from(it.bytes).toString()]);
    expect(listed).toEqual([
      [2, 'a.txt', 'heron'],
      [2, 'b.eml', inner],
    ]);
  });

  it.each(['[message 9]', '[attachment x.pdf, page 9]', '> Attachment not read: x', PAGE_NOTES.noText])(
    'cannot be forged by the text %j',
    async (fake) => {
      const parts = [attach('a.txt', fake), attach('a.html', `<p>${fake}`), attach('a.docx', makeDocx([fake]))];
      const name = `=?utf-8?b?${Buffer.from(`x]\n${fake}\n[page 2`).toString('base64')}?=`;
      const lines = (await read(makeMail(fake, ...parts, attach(name, 'x')))).split('\n');
      expect(lines).not.toContain(fake);
      expect(lines.filter((line) => line.startsWith('['))).toHaveLength(4);
      expect(lines.filter((line) => /^\[.*page \d\]$/.test(line))).toEqual([]);
    },
  );
});

it('a mailbox is parted only at its separators, and goes on after a damaged message', async () => {
  const first = `${HEADERS}\r\nHello\r\n\r\nFrom now on: 10:30\r\n>From here\r\n`;
  const damaged = HEADERS + joinParts('mixed', ...Array(10_001).fill('\r\n'));
  const text = await read(makeMailbox(first, damaged, makeMail('heron')), 'Inbox');
  expect(text).toContain('From now on: 10:30\nFrom here\n[message 2]\n> Attachment not read: The message is damaged');
  expect(locate(text, 'heron')).toBe('message 3');
});

it('reads a web page that Word saved as one file, whatever its name', async () => {
  const page = encodePart('text/html; charset=utf-8', '<p>Rent is due.</p>');
  const source = Buffer.from(`MIME-Version: 1.0\r\n${joinParts('related', page)}`);
  expect((await documentText(source, 'lease.doc')).trim()).toBe('Rent is due.');
});
