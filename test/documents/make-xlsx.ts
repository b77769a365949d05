// Writes small workbooks.
import { escapeXml, pack, part, type Related } from './make-office.js';

interface Style {
  /** A pattern, or the number of a built-in one. */
  format?: string | number;
  /** The XML inside a font. */
  font?: string;
  /** The attributes of `alignment`. */
  alignment?: string;
  /** One of the colours of `FILLS`. */
  fill?: (typeof FILLS)[number];
}

const FILLS = ['FFFFFF', '00AA00', 'AA0000'] as const;

/** `xml` is a whole `<c>`. */
export type Cell = string | number | undefined | ({ value?: number | string } & Style) | { xml: string };

export interface SheetSpec {
  rows: Cell[][];
  state?: 'hidden' | 'veryHidden';
  hiddenRows?: number[];
  merges?: string[];
  /** XML before the cells. */
  before?: string;
  /** XML after the cells. */
  after?: string;
  related?: Related;
}

interface WorkbookSpec {
  /** The attributes of `workbookPr`. */
  properties?: string;
  /** The attributes of `calcPr`. */
  calculation?: string;
  /** The XML of the styles that conditional formats apply. */
  conditionalStyles?: string;
  related?: Related;
}

const indexIn = <Key>(map: Map<Key, number>, key: Key) => map.get(key) ?? map.set(key, map.size).size - 1;

export function makeXlsx(sheets: Record<string, Cell[][] | SheetSpec>, workbook: WorkbookSpec = {}): Buffer {
  const strings = new Map<string, number>();
  const styles = new Map<string, number>([['{}', 0]]);
  const cellXml = (cell: Cell, address: string) => {
    if (cell === undefined) return '';
    if (typeof cell === 'object' && 'xml' in cell) return cell.xml;
    const { value, ...look } = typeof cell === 'object' ? cell : { value: cell };
    const style = typeof cell === 'object' ? ` s="${indexIn(styles, JSON.stringify(look))}"` : '';
    if (value === undefined) return `<c r="${address}"${style}/>`;
    if (typeof value === 'number') return `<c r="${address}"${style}><v>${value}</v></c>`;
    return `<c r="${address}"${style} t="s"><v>${indexIn(strings, value)}</v></c>`;
  };
  const related = { ...workbook.related };
  const list = Object.entries(sheets).map(([name, sheet], index) => {
    const spec: SheetSpec = Array.isArray(sheet) ? { rows: sheet } : sheet;
    const rows = spec.rows.map((cells, row) => {
      const xml = cells.map((cell, column) => cellXml(cell, `${String.fromCharCode(65 + column)}${row + 1}`));
      return `<row r="${row + 1}"${spec.hiddenRows?.includes(row + 1) ? ' hidden="1"' : ''}>${xml.join('')}</row>`;
    });
    const merges =
      spec.merges && `<mergeCells>${spec.merges.map((it) => `<mergeCell ref="${it}"/>`).join('')}</mergeCells>`;
    const content = [spec.before, `<sheetData>${rows.join('')}</sheetData>`, merges, spec.after].join('');
    related[`sheet${index}`] = part('worksheet', 'worksheet', content, spec.related);
    return `<sheet name="${escapeXml(name)}" sheetId="${index + 1}" state="${spec.state ?? 'visible'}" r:id="sheet${index}"/>`;
  });
  const items = [...strings.keys()].map((text) => `<si><t>${escapeXml(text)}</t></si>`);
  related.strings = part('sharedStrings', 'sst', items.join(''));
  const conditional = `<dxfs>${workbook.conditionalStyles ?? ''}</dxfs>`;
  related.styles = part(
    'styles',
    'styleSheet',
    stylesXml([...styles.keys()].map((it) => JSON.parse(it))) + conditional,
  );
  const content = `<workbookPr ${workbook.properties ?? ''}/><sheets>${list.join('')}</sheets><calcPr ${workbook.calculation ?? ''}/>`;
  return pack(part('officeDocument', 'workbook', content, related), 'xl/workbook.xml');
}

function stylesXml(styles: Style[]): string {
  const custom = styles.map(({ format: code }, index) =>
    typeof code === 'string' ? `<numFmt numFmtId="${200 + index}" formatCode="${escapeXml(code)}"/>` : '',
  );
  const fonts = styles.map(({ font = '' }) => `<font>${font}</font>`);
  const fills = FILLS.map(
    (rgb) => `<fill><patternFill patternType="solid"><fgColor rgb="FF${rgb}"/></patternFill></fill>`,
  );
  const cells = styles.map(
    ({ format: code = 0, alignment = '', fill }, index) =>
      `<xf numFmtId="${typeof code === 'string' ? 200 + index : code}" fontId="${index}" fillId="${fill ? FILLS.indexOf(fill) + 1 : 0}"><alignment ${alignment}/></xf>`,
  );
  return `<numFmts>${custom.join('')}</numFmts><fonts>${fonts.join('')}</fonts><fills><fill/>${fills.join('')}</fills><cellXfs>${cells.join('')}</cellXfs>`;
}
