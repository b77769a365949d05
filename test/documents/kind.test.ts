import { describe, expect, it } from 'vitest';
import { detectKind } from '../../functions/documents/kind.js';
import { makeImage } from './make-image.js';
import { makeCompoundFile, makeDocx, makePptx, zipOf } from './make-office.js';
import { makePdf } from './make-pdf.js';
import { makeXlsx } from './make-xlsx.js';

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
    expect(
      detectKind(zipOf({ 'a.docx': makeDocx(['Hello']), 'a.pdf': makePdf([['Hi']]) }, 0), 'all.zip'),
    ).toBeUndefined();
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
