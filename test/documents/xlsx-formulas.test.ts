import { expect, it } from 'vitest';
import { linesIn } from './convert.js';
import { part } from './make-office.js';
import { makeXlsx } from './make-xlsx.js';

const XLSXWRITER = 'calcId="124519" fullCalcOnLoad="1"';
const ZERO = '<f>B1-B2</f><v>0</v>';
const SUPPLIED = '<f>B1+B2</f><v>14</v>';

/** The texts of cells that stand below each other. Each is given as the XML inside it. */
async function readColumn(cells: string[], workbook?: Parameters<typeof makeXlsx>[1]): Promise<string[]> {
  const rows = [['Head'], ...cells.map((xml) => [{ xml: `<c>${xml}</c>` }])];
  return (await linesIn(makeXlsx({ A: rows }, workbook))).slice(4).map((line) => line.slice(2, -2));
}

it.each([
  ['XlsxWriter', XLSXWRITER, [ZERO, '<v>0</v>'], ['=B1-B2 (not calculated)', '0']],
  ['XlsxWriter, calculating by hand', 'calcId="124519" calcOnSave="0"', [ZERO], ['=B1-B2 (not calculated)']],
  ['XlsxWriter, given some values', XLSXWRITER, [ZERO, SUPPLIED], ['0 (or not calculated: =B1-B2)', '14']],
  ['a program that may not calculate', 'fullCalcOnLoad="1"', [ZERO], ['0 (or not calculated: =B1-B2)']],
  ['a program that calculates', 'fullCalcOnLoad="1"', [ZERO, SUPPLIED], ['0', '14']],
  ['Excel 2007', 'calcId="124519"', [ZERO], ['0']],
])("tells a formula's stored 0 from a result, in a file of %s", async (_, calculation, cells, texts) => {
  expect(await readColumn(cells, { calculation })).toEqual(texts);
});

it('trusts a 0 where Excel has left the order of its calculation', async () => {
  const related = { chain: part('calcChain', 'calcChain', '') };
  expect(await readColumn([ZERO], { calculation: XLSXWRITER, related })).toEqual(['0']);
});

it.each([
  ['B2*$C$2+C$2+$D2', 'B3*$C$2+C$2+$D3'],
  [`LOG10(B2)&amp;"B2"&amp;'Q1 B2'!B2+Q1!B2+Sales[Q1]`, `LOG10(B3)&"B2"&'Q1 B2'!B3+Q1!B3+Sales[Q1]`],
  ['_xlfn.CONCAT(B:B,2:2,1E5,Rate_B2)', 'CONCAT(B:B,3:3,1E5,Rate_B2)'],
])('moves the shared formula %s down', async (first, second) => {
  const texts = await readColumn([`<f t="shared" si="0">${first}</f><v>1</v>`, '<f t="shared" si="0"/>']);
  expect(texts).toEqual(['1', `=${second} (not calculated)`]);
});

it('moves a shared formula to the right', async () => {
  const row = [{ xml: '<c><f t="shared" si="0">SUM(Z2:Z9,$A2,B:B)</f></c><c><f t="shared" si="0"/></c>' }];
  expect((await linesIn(makeXlsx({ A: [row] })))[2]).toContain('| =SUM(AA2:AA9,$A2,C:C) (not calculated) |');
});

it("marks the zeros that fill the rest of an array formula's cells", async () => {
  const cells = ['<f t="array" ref="A2:A3">B2:B3*2</f><v>0</v>', '<v>0</v>', '<v>0</v>'];
  expect(await readColumn(cells, { calculation: XLSXWRITER })).toEqual([
    ...['=B2:B3*2 (not calculated)', 'Part of the array formula in A2 (not calculated)', '0'],
  ]);
});
