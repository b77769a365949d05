import { dateToSerial } from 'numfmt';
import { builtInFormat, showNumber } from './number-formats.js';
import type { OfficePackage, Relationships } from './package.js';
import { attribute, child, runText, type XmlElement } from './xml.js';

/** Excel writes a character that XML cannot hold as `_x000D_`. */
export function unescapeCell(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Reads a workbook's strings and formats, and gives a function from a cell to what the sheet shows in it. */
export async function cellReader(
  file: OfficePackage,
  relationships: Relationships,
  from1904: boolean,
): Promise<(cell: XmlElement) => string> {
  const strings: string[] = [];
  for (const part of relationships.parts('sharedStrings')) {
    // Some writers list this part although a workbook without strings has none.
    if (file.has(part)) await file.read(part, { si: (item) => strings.push(unescapeCell(runText(item))) });
  }
  const patterns = await readPatterns(file, relationships.parts('styles'));

  return (cell) => {
    const { t: type, s: style = 0 } = cell.attributes;
    if (type === 'inlineStr' && child(cell, 'is')) return unescapeCell(runText(cell));
    const value = child(cell, 'v')?.text ?? '';
    if (value === '') {
      // A workbook that a script wrote has formulas that nothing has calculated yet.
      const formula = type === 'str' && child(cell, 'v') ? '' : child(cell, 'f')?.text;
      return formula ? `=${formula}` : '';
    }
    if (type === 's') return strings[Number(value)] ?? missingString(value);
    if (type === 'b') return value === '1' || value === 'true' ? 'TRUE' : 'FALSE';
    const pattern = patterns[Number(style)];
    if (type === 'd') {
      const serial = /^\d{4}-/.test(value) && dateToSerial(value.split(/[-T:Z]/, 6).map(Number));
      return serial && pattern ? showNumber(serial, pattern) : value;
    }
    const isNumber = (type === undefined || type === 'n') && Number.isFinite(Number(value));
    return isNumber ? showNumber(Number(value), pattern, from1904) : unescapeCell(value);
  };
}

function missingString(index: string): never {
  throw new Error(`The shared string ${index} is missing.`);
}

/** The number format of each cell style. */
async function readPatterns(file: OfficePackage, parts: string[]): Promise<(string | undefined)[]> {
  const custom = new Map<number, string | undefined>();
  const ids: number[] = [];
  for (const part of parts) {
    await file.read(part, {
      numFmt: (it) => it.parent?.name === 'numFmts' && custom.set(formatId(it), attribute(it, 'formatCode')),
      xf: (it) => it.parent?.name === 'cellXfs' && ids.push(formatId(it)),
    });
  }
  return ids.map((id) => custom.get(id) ?? builtInFormat(id));
}

const formatId = (element: XmlElement): number => Number(attribute(element, 'numFmtId'));
