// XLS and XLSB store a formula as tokens, with each operator after its operands. Only those of sums are read here.
import { ByteReader } from '../other/byte-reader.js';
import { formatAddress, LAST_COLUMN } from '../sheets/addresses.js';

const TOKEN = { shared: 0x01, add: 0x03, plus: 0x12, brackets: 0x15, attribute: 0x19, whole: 0x1e };
/** Each of these has three codes, 0x20 apart. The offsets of a shared formula count from the cell that uses it. */
const OPERAND = { fixedCall: 0x21, call: 0x22, cell: 0x24, range: 0x25, cellOffset: 0x2c, rangeOffset: 0x2d };
const FUNCTIONS: Record<number, string> = { 4: 'SUM', 27: 'ROUND', 344: 'SUBTOTAL' };
/** The attribute that sums its one operand. */
const SUM = 0x10;
/** The attributes of IF and CHOOSE. */
const JUMPS = 0x0e;
const [RELATIVE_COLUMN, RELATIVE_ROW] = [0x4000, 0x8000];

/** The size of a format's sheets, round which an offset wraps, and the bytes in which it stores a row. */
export const SHEET_SIZES = {
  xls: { rows: 65_536, columns: 256, rowBytes: 2 },
  xlsb: { rows: 1_048_576, columns: LAST_COLUMN, rowBytes: 4 },
};
export type SheetSize = typeof SHEET_SIZES.xls;

export const pointsToShared = (tokens: Buffer): boolean => tokens[0] === TOKEN.shared;

/** The text of a formula in a cell, which is counted from 0. It is empty if the formula has any token of no sum. */
export function decompileSum(tokens: Buffer, row: number, column: number, size: SheetSize): string {
  const reader = new ByteReader(tokens);
  const stack: string[] = [];
  const call = (id: number, count: number) =>
    `${FUNCTIONS[id] ?? '?'}(${stack.splice(stack.length - count).join(',')})`;
  const readCorners = (count: number, isOffset: boolean) =>
    reader
      .list(count, () => (size.rowBytes === 2 ? reader.uint16() : reader.uint32()))
      .map((itsRow) => {
        const flagged = reader.uint16();
        const top = itsRow + (isOffset && flagged & RELATIVE_ROW ? row : 0);
        const left = flagged + (isOffset && flagged & RELATIVE_COLUMN ? column : 0);
        return formatAddress((top % size.rows) + 1, (left % size.columns) + 1);
      })
      .join(':');
  while (reader.left > 0) {
    const code = reader.uint8();
    const token = code < 0x20 ? code : (code % 0x20) + 0x20;
    if (token === OPERAND.cell || token === OPERAND.cellOffset) stack.push(readCorners(1, token !== OPERAND.cell));
    else if (token === OPERAND.range || token === OPERAND.rangeOffset)
      stack.push(readCorners(2, token !== OPERAND.range));
    else if (token === TOKEN.whole) stack.push(String(reader.uint16()));
    else if (token === TOKEN.add) stack.push(stack.splice(-2).join('+'));
    else if (token === OPERAND.fixedCall) stack.push(call(reader.uint16(), 2));
    else if (token === OPERAND.call) {
      const count = reader.uint8();
      stack.push(call(reader.uint16(), count));
    } else if (token === TOKEN.attribute) {
      const kind = reader.uint8();
      reader.skip(2);
      if (kind === SUM) stack.push(call(4, 1));
      else if (kind & JUMPS) return '';
    } else if (token !== TOKEN.plus && token !== TOKEN.brackets) return '';
  }
  return stack.length === 1 ? `=${stack[0]}` : '';
}
