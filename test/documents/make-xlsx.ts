// Writes small workbooks.
import { escapeXml, pack, part, type Related } from './make-office.js';

/** `format` is a pattern, or the number of a built-in one. `xml` is a whole `<c>` element. */
export type Cell = string | number | undefined | { value: number; format: string | number } | { xml: string };

export interface SheetSpec {
  rows: Cell[][];
  state?: 'hidden' | 'veryHidden';
  /** XML after the cells. */
  after?: string;
  related?: Related;
}

export function makeXlsx(sheets: Record<string, Cell[][] | SheetSpec>, properties = '', more: Related = {}): Buffer {
  const strings = new Map<string, number>();
  const formats = new Map<string | number, number>([[0, 0]]);
  const indexIn = <Key>(map: Map<Key, number>, key: Key) => map.get(key) ?? map.set(key, map.size).size - 1;
  const cellXml = (cell: Cell, address: string) => {
    if (cell === undefined) return '';
    if (typeof cell === 'string') return `<c r="${address}" t="s"><v>${indexIn(strings, cell)}</v></c>`;
    if (typeof cell === 'number') return `<c r="${address}"><v>${cell}</v></c>`;
    return 'xml' in cell ? cell.xml : `<c r="${address}" s="${indexIn(formats, cell.format)}"><v>${cell.value}</v></c>`;
  };
  const related = { ...more };
  const list = Object.entries(sheets).map(([name, sheet], index) => {
    const spec: SheetSpec = Array.isArray(sheet) ? { rows: sheet } : sheet;
    const rows = spec.rows.map((cells, row) => {
      const xml = cells.map((cell, column) => cellXml(cell, `${String.fromCharCode(65 + column)}${row + 1}`));
      return `<row r="${row + 1}">${xml.join('')}</row>`;
    });
    const content = `<sheetData>${rows.join('')}</sheetData>${spec.after ?? ''}`;
    related[`sheet${index}`] = part('worksheet', 'worksheet', content, spec.related);
    return `<sheet name="${escapeXml(name)}" sheetId="${index + 1}" state="${spec.state ?? 'visible'}" r:id="sheet${index}"/>`;
  });
  const items = [...strings.keys()].map((text) => `<si><t>${escapeXml(text)}</t></si>`);
  const custom = [...formats].map(([code, index]) =>
    typeof code === 'string' ? `<numFmt numFmtId="${200 + index}" formatCode="${escapeXml(code)}"/>` : '',
  );
  const styles = [...formats].map(
    ([code, index]) => `<xf numFmtId="${typeof code === 'string' ? 200 + index : code}"/>`,
  );
  related.strings = part('sharedStrings', 'sst', items.join(''));
  related.styles = part(
    'styles',
    'styleSheet',
    `<numFmts>${custom.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs>`,
  );
  const content = `<workbookPr ${properties}/><sheets>${list.join('')}</sheets>`;
  return pack(part('officeDocument', 'workbook', content, related), 'xl/workbook.xml');
}
