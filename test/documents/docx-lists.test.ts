import { describe, expect, it } from 'vitest';
import { paragraph } from './make-office.js';
import { inList, listLevel, readDocx, withList, withStyles } from './make-word.js';

describe('a list whose numbers are words', () => {
  it.each([
    ['ordinalText', ['First', 'Third', 'Twelfth', 'Twentieth', 'Twenty-first', 'One hundred eleventh']],
    ['cardinalText', ['One', 'Three', 'Twelve', 'Twenty', 'Twenty-one', 'One hundred eleven']],
    ['ordinal', ['1st', '3rd', '12th', '20th', '21st', '111th']],
  ])('has them as the style %s writes them', async (style, numerals) => {
    const lines = await readDocx(Array(111).fill(paragraph('x', inList())), withList(listLevel(0, style, '%1:')));
    expect([1, 3, 12, 20, 21, 111].map((it) => lines[it - 1])).toEqual(numerals.map((it) => `${it}: x`));
  });

  it('has digits in another language than English', async () => {
    const german = withStyles('<w:rPrDefault><w:rPr><w:lang w:val="de-DE"/></w:rPr></w:rPrDefault>');
    const related = { ...german, ...withList(listLevel(0, 'cardinalText', 'Teil %1')) };
    expect(await readDocx([paragraph('Kauf', inList())], related)).toEqual(['Teil 1 Kauf']);
  });
});
