// What the older formats would say wrongly or leave out, if they were read as the library or a cell alone gives them.
import { deflateSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Markdown } from '../../../functions/documents/markdown.js';
import { BinaryStyles } from '../../../functions/documents/other/excel/binary-styles.js';
import { readChanges } from '../../../functions/documents/other/excel/xls-changes.js';
import { Pictures } from '../../../functions/documents/other/ppt/pictures.js';
import { readRecord, TYPE } from '../../../functions/documents/other/ppt/records.js';
import { linesIn } from '../convert.js';
import { makeOdf, p, row, table } from './make-odf.js';

/** Numbers of two bytes each, and bytes as they are. */
const pack = (...fields: (number | Buffer)[]): Buffer =>
  Buffer.concat(fields.map((it) => (typeof it === 'number' ? Buffer.of(it & 0xff, it >> 8) : it)));

describe('a tracked change that is not accepted', () => {
  it('is told after its sheet in ODS', async () => {
    const by = '<office:change-info><dc:creator>Ann</dc:creator></office:change-info>';
    const old = (text: string) => `<table:change-track-table-cell>${p(text)}</table:change-track-table-cell>`;
    const change = (state: string) =>
      `<table:cell-content-change table:acceptance-state="${state}">${by}<table:previous>${old('30')}</table:previous>` +
      '<table:cell-address table:column="0" table:row="0" table:table="1"/></table:cell-content-change>';
    const deletion = `<table:deletion table:type="row" table:position="4" table:table="0">${by}${old('Fee')}</table:deletion>`;
    const changes = `<table:tracked-changes>${change('pending')}${change('accepted')}${deletion}</table:tracked-changes>`;
    const sheets = ['A', 'B'].map((name) => table(1, [row(['60'])], `table:name="${name}"`));
    expect(await linesIn(makeOdf('spreadsheet', changes + sheets.join('')))).toEqual([
      '[sheet A]',
      '(A1) 60',
      '> Tracked change (not accepted) by Ann: deletes row 5 "Fee"',
      '[sheet B]',
      '(A1) 60',
      '> Tracked change (not accepted) on A1 by Ann: replaces "30"',
    ]);
  });

  it('is told in XLS, with no values where a format hides their place', () => {
    const record = (type: number, body: Buffer) => pack(type, body.length, body);
    const change = (isAccepted: number, kinds: number) =>
      record(0x13b, pack(0, 0, 1, 0, 8, isAccepted, 2, kinds, 0, 1, 1, 4, 0, 0, (30 << 2) | 2, 0, (60 << 2) | 2, 0));
    const author = record(0x138, pack(Buffer.alloc(32), 3, Buffer.from('\0Ann')));
    const log = pack(author, change(0, 0x09), change(1, 0x09), change(0, 0x1009));
    const out = new Markdown();
    for (const line of readChanges(log, new BinaryStyles()).listRemarks(2)) out.add(line);
    expect(out.toString().trim().split('\n')).toEqual([
      '> Tracked change (not accepted) on B2 by Ann: "30" would become "60"',
      '> Tracked change (not accepted) on B2 by Ann: changes the cell',
    ]);
  });
});

it('keeps the cells of a row that starts further right under their headings', async () => {
  const rtf = String.raw`{\rtf1\trowd\trleft-108\cellx900\cellx1800\cellx2700\intbl Item\cell Net\cell Tax\cell\row
\trowd\trleft900\cellx1800\cellx2700\intbl 200\cell 38\cell\row
\trowd\trleft-100\cellx1800\cellx2700\intbl Total\cell 57\cell\row}`;
  expect((await linesIn(Buffer.from(rtf))).slice(2)).toEqual(['|  | 200 | 38 |', '| Total |  | 57 |']);
});

describe.each([
  {
    type: TYPE.emf,
    head: pack(),
    draw: (text: string, x: number, y: number) =>
      pack(
        84,
        0,
        76 + 2 * text.length,
        Buffer.alloc(30),
        x,
        0,
        y,
        0,
        text.length,
        0,
        76,
        Buffer.alloc(26),
        Buffer.from(text, 'utf16le'),
      ),
  },
  {
    type: TYPE.wmf,
    head: Buffer.alloc(18),
    draw: (text: string, x: number, y: number) =>
      pack(7 + text.length / 2, 0, 0x0a32, y, x, text.length, 0, Buffer.from(text)),
  },
])('a drawing of the type $type on a PPT slide', ({ type, head, draw }) => {
  const record = (kind: number, body: Buffer) => pack(0, kind, body.length, 0, body);
  const read = (data: Buffer) =>
    new Pictures(
      readRecord(record(TYPE.listedPicture, Buffer.alloc(36)), 0),
      record(type, pack(Buffer.alloc(50), data)),
    ).readWords(1);

  it('gives its words line by line, and none if it is damaged', () => {
    const data = deflateSync(pack(head, draw('Rent', 0, 0), draw('60', 90, 0), draw('Fees', 0, 20)));
    expect([read(data), read(data.subarray(0, 10))]).toEqual(['Rent 60; Fees', '']);
  });
});
