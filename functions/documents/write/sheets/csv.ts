import Papa from 'papaparse';
import type { Notes } from '../notes.js';
import { LONGEST_CELL, type Sheet } from './sheet.js';
import { readNumber } from './typed-texts.js';

/** A spreadsheet may skip spaces, and takes the full-width signs too. A dash alone stands for "none", and runs nothing. */
const FORMULA_START = /^(?:[\t\r]|\s*(?!-$)[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^-\d+(\.\d+)?(e[-+]?\d+)?$/;
const CHANGED_BY_EXCEL = /^(0\d+|-?\d{16,})$/;

function isSignedNumber(text: string): boolean {
  if (NEGATIVE_NUMBER.test(text)) return true;
  const number = /^[-+]\p{Sc}?[\d.]/u.test(text) ? readNumber(text) : undefined;
  return number !== undefined && !number.isCodeLike;
}

/** UTF-8 with a byte order mark, without which Excel would read it in a local code page. */
export function writeCsv(sheet: Sheet, notes: Notes): Uint8Array {
  const writeField = (text: string, at: number): string => {
    const column = sheet.header[at];
    if (CHANGED_BY_EXCEL.test(text) || text.length > LONGEST_CELL)
      notes.add(
        'The file has these columns whole, but Excel drops leading zeros and cuts long values when it opens a CSV file',
        column,
      );
    if (!FORMULA_START.test(text) || isSignedNumber(text)) return text;
    notes.add('An apostrophe was put before text that a spreadsheet would run as a formula, in', column);
    return `'${text}`;
  };
  // An empty field that is alone in its row would be taken for a blank line.
  const quotes = sheet.header.length === 1 && ((text: string) => text === '');
  // Each row becomes bytes at once, since the library's text takes many times its length in memory.
  const writeRow = (row: string[]) => Buffer.from(`${Papa.unparse([row.map(writeField)], { quotes })}\r\n`);
  return Buffer.concat([Buffer.from('\ufeff'), writeRow(sheet.header), ...Array.from(sheet.listTexts(), writeRow)]);
}
