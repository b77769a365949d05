import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { isPictureKind } from '../../common/file-kinds.js';
import { documentText } from '../../functions/documents/convert.js';
import { detectKind } from '../../functions/documents/kind.js';
import { checkFileSize } from '../../functions/documents/refusals.js';
import { makeImage } from './make-image.js';
import { HEADERS, makeMail, makeMailbox, makeOutlookItem } from './make-mail.js';
import { makeCompoundFile, makeDocx, makePptx, zipOf } from './make-office.js';
import { makePdf } from './make-pdf.js';
import { makeXlsx } from './make-xlsx.js';

const asBytes = (text: string) => Buffer.from(text, 'latin1');

describe("a file's kind", () => {
  it.each([
    ['pdf', makePdf([['Hello']])],
    ['docx', makeDocx(['Hello'])],
    ['xlsx', makeXlsx({ Sales: [['Hello']] })],
    ['pptx', makePptx([['Hello']])],
    ['doc', makeCompoundFile('WordDocument')],
    ['xls', makeCompoundFile('Workbook')],
    ['ppt', makeCompoundFile('PowerPoint Document')],
    ['encrypted-office', makeCompoundFile('EncryptionInfo', 'EncryptedPackage')],
    ...(['png', 'jpeg', 'gif', 'webp'] as const).map((kind) => [kind, makeImage(kind, 4, 4)] as const),
  ])('is %s by its bytes, whatever its name', (kind, bytes) => {
    for (const name of ['upload', 'a.txt', 'a.pdf', 'a.DOCX', 'a.xls', 'a.png'])
      expect(detectKind(bytes, name)).toBe(kind);
  });

  it.each([
    ['notes.md', 'A PDF starts with %PDF-1.7\nand then 1 0 obj << >>.'],
    ['notes.md', '%PDF-1.7 is the header, and 1 0 obj is the first object.'],
    ['notes.md', '```\n%PDF-1.7\n1 0 obj\n<< >>\nendobj\n```'],
    ['notes.txt', 'GIF89a is a format.'],
    ['report.docx', '# Written by an agent'],
    ['report.pdf', 'About %PDF-1.7 files'],
    ['export.xls', 'name\tamount\n'],
    ['empty.pdf', ''],
    ['cars.txt', 'BMW sold more cars than last year.'],
    ['commit.msg', 'Subject: mend the build\n\nIt was broken.'],
    ['idea.eml', 'Write to the landlord.'],
    ['minutes.doc', 'Date: Tuesday\nSubject: Lease\n'],
    ['note.txt', `${HEADERS}\r\nThis came today. Answer it.`],
    ['note.txt', `${HEADERS}Content-Type: multipart/mixed; boundary=b\r\n\r\nWhy did this bounce?`],
    ['note.txt', `It said:\n\n${makeMail('Encoded')}`],
    ['note.md', makeMail('Encoded')],
    ['fix', `From ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001\n${HEADERS}\n---`],
  ])('stays text for %s holding %j', (name, text) => {
    expect(detectKind(Buffer.from(text), name)).toBeUndefined();
    expect(detectKind(Buffer.from(`\ufeff${text}`, 'utf16le'), name)).toBeUndefined();
  });

  it('is a PDF although the file is all ASCII, or has bytes before its header', () => {
    const ascii = Buffer.from('%PDF-1.3\n1 0 obj\n<< /Type /Catalog >>\nendobj\n');
    expect(detectKind(ascii, 'upload')).toBe('pdf');
    expect(detectKind(Buffer.concat([Buffer.from('\ufeff\r\n'), ascii]), 'a.pdf')).toBe('pdf');
  });

  it('is not that of a document inside an archive', () => {
    expect(detectKind(zipOf({ 'a.docx': makeDocx(['Hello']), 'a.pdf': makePdf([['Hi']]) }, 0), 'all')).toBe('zip');
    const embedding = makeOutlookItem({ '0x1000': 'Hi', object: { WordDocument: Buffer.alloc(9) } });
    expect(detectKind(embedding, 'a.doc')).toBe('msg');
  });

  it.each([
    ['odt', 'upload', zipOf({ 'content.xml': '', mimetype: 'application/vnd.oasis.opendocument.text' })],
    ['epub', 'upload', zipOf({ 'a.html': '', mimetype: 'application/epub+zip' }, 0)],
    ['zip', 'upload', zipOf({})],
    ['zip', 'a.pdf', zipOf({ 'a.txt': '' })],
    ['zip', 'a.zip', zipOf({ 'META-INF/MANIFEST.MF': '' })],
    [undefined, 'upload', zipOf({ 'META-INF/MANIFEST.MF': '' })],
    [undefined, 'a.whl', zipOf({ 'a.py': '' })],
    ['heic', 'upload', asBytes('\0\0\0\x18ftypmif1\0\0\0\0mif1heic')],
    ['tiff', 'upload', asBytes('II+\0\x08\0\0\0')],
    [undefined, 'a.key', asBytes('0\x82\0\0')],
    ['rtf', 'a.doc', asBytes('{\\rtf1 Hello}')],
    ['eml', 'a.eml', asBytes(`${HEADERS}\r\ncaf\xe9`)],
    ['eml', 'a.txt', asBytes(makeMail('Encoded'))],
    ['eml', 'upload', asBytes(`${'X-Trace: relay\r\n'.repeat(1000)}${makeMail('Encoded')}`)],
    ['mbox', 'Inbox', asBytes(makeMailbox(`${HEADERS}\r\nPlain`))],
  ])('is %s for %s (%#)', (kind, name, bytes) => {
    expect(detectKind(bytes, name)).toBe(kind);
  });

  it.each([
    ['a.pages', zipOf({ 'Index/Document.iwa': '' }), /Apple Pages document.*\.docx/],
    ['a.key', zipOf({ 'Index/Document.iwa': '', 'Index/Slide-1.iwa': '' }), /Keynote presentation.*\.pptx/],
    ['upload', zipOf({ 'visio/document.xml': '' }), /Visio.*PDF/],
    ['upload', makeCompoundFile('Quill'), /Publisher.*PDF/],
    ['upload', gzipSync('heron'), /gzip archive.*ZIP/],
    ['upload', asBytes('Rar!\x1a\x07\x01\0'), /RAR archive.*ZIP/],
    ['upload', asBytes('!BDN\0'), /PST.*\.mbox/],
    ['a.heic', asBytes('\0\0\0\x18ftypmif1\0\0\0\0mif1avif'), /AVIF.*JPEG/],
    ['a.nef', asBytes('MM\0*\0\0\0\x08'), /raw image.*JPEG/],
  ])('is named where %s is refused, with what to save it as (%#)', async (name, bytes, message) => {
    await expect(documentText(bytes, name)).rejects.toThrow(message);
    expect(isPictureKind(detectKind(bytes, name))).toBe(message.source.endsWith('JPEG'));
  });

  it('is named by its ending where a refused file is too large to fetch', () => {
    expect(() => checkFileSize(2 ** 31, 'archive.pst')).toThrow(/PST.*\.mbox/);
  });

  it('follows the name where the bytes leave a choice', () => {
    const embedding = makeCompoundFile('Workbook', 'WordDocument');
    expect([detectKind(embedding, 'a.xls'), detectKind(embedding, 'a.doc')]).toEqual(['xls', 'doc']);
    expect([detectKind(Buffer.alloc(99), 'a.pptx'), detectKind(Buffer.alloc(99), 'a.bin')]).toEqual([
      'pptx',
      undefined,
    ]);
  });
});
