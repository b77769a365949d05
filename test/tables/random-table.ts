// Writes one random table of sales in one of the many forms in which people save it.
import { type Cell, makeXlsx } from '../documents/make-xlsx.js';

export interface Sale {
  /** ISO. */
  date: string;
  region: string;
  product: string;
  code: string;
  units: number;
  /** Absent where the file says "n/a" or the like. */
  cents?: number;
}

const REGIONS = ['North', 'South', 'East', 'West', 'Zürich'];
const PRODUCTS = ['Widget', 'Bolt, large', 'Nail 5"', 'Total Care', 'Café; crème', 'Gadget', 'Two\nlines', 'Max'];
const COLUMNS = ['date', 'region', 'product', 'code', 'units', 'amount'] as const;
type Column = (typeof COLUMNS)[number];
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

export function makeRandomTable(random: () => number) {
  const pick = <T>(choices: readonly T[]): T => choices[Math.floor(random() * choices.length)] as T;
  const upTo = (most: number) => Math.floor(random() * most);
  const sometimes = (share = 0.3) => random() < share;

  const isWorkbook = sometimes();
  const form = {
    isWorkbook,
    isTyped: isWorkbook && sometimes(0.7),
    delimiter: pick([',', ',', ';', '\t', '|']),
    decimal: pick(['.', ',']),
    group: pick(['', 'other', ' ', '\u00a0', "'"]),
    currency: pick(['', '', '$#', '# €', '£#', 'CHF #']),
    negative: pick(['-#', '(#)', '#-', '−#']),
    date: pick(['Y-M-D', 'D/M/Y', 'M/D/Y', 'D.M.Y', 'D N Y', 'N D, Y']),
    standIn: pick(['', 'n/a', 'N/A', '-', 'NULL', '#N/A']),
    title: pick(['', '', 'title', 'title and gap', 'details', 'details and gap']),
    header: pick(['', '', '', 'groups', 'units']),
    groups: pick(['', '', 'subtotals', 'bare subtotals', 'labels once', 'gaps', 'repeated headings']),
    total: pick(['', '', 'Total', 'Grand total', 'Summe', 'bare', 'on top']),
    below: pick(['', '', 'note', 'table']),
    hasTableBeside: sometimes(0.15),
    indent: pick([0, 0, 1, 2]),
    lineEnd: pick(['\n', '\r\n']),
    pads: sometimes(0.6),
    quotesAll: sometimes(0.15),
  };
  const columns: Column[] =
    form.groups === 'labels once'
      ? ['region', 'date', 'product', 'code', 'units', 'amount']
      : sometimes()
        ? [...COLUMNS].sort(() => random() - 0.5)
        : [...COLUMNS];

  const groups = REGIONS.slice(0, 2 + upTo(4)).map((region, group) =>
    Array.from({ length: 2 + upTo(6) }, (_, at): Sale => {
      // The first date has a day that can be no month, as nearly every real file has somewhere.
      const day = group + at === 0 ? 13 + upTo(16) : 1 + upTo(28);
      const cents = (1 + upTo(10 ** (2 + upTo(8)))) * (sometimes(0.2) ? -1 : 1);
      return {
        date: new Date(Date.UTC(2026, upTo(12), day)).toISOString().slice(0, 10),
        region,
        product: pick(PRODUCTS),
        code: String(upTo(group + at === 0 ? 999 : 99_999)).padStart(5, '0'),
        units: 1 + upTo(sometimes() ? 5000 : 50),
        cents: at > 1 && sometimes(0.15) ? undefined : cents,
      };
    }),
  );
  const sales = groups.flat();

  const separate = (whole: number) =>
    String(whole).replace(/\B(?=(\d{3})+$)/g, form.group === 'other' ? (form.decimal === '.' ? ',' : '.') : form.group);
  const writeMoney = (cents?: number): Cell => {
    if (cents === undefined) return form.standIn;
    if (form.isTyped) return { value: cents / 100, format: '#,##0' };
    const size = Math.abs(cents);
    const digits = `${separate(Math.floor(size / 100))}${form.decimal}${String(size % 100).padStart(2, '0')}`;
    const priced = (form.currency || '#').split('#').join(digits);
    return cents < 0 ? form.negative.split('#').join(priced) : priced;
  };
  const writeDate = (iso: string): Cell => {
    if (form.isTyped) return { value: Date.parse(iso) / 86_400_000 + 25_569, format: 14 };
    const [Y = '', M = '', D = ''] = iso.split('-');
    return form.date.replace(/[YMDN]/g, (it) => ({ Y, M, D, N: MONTHS[Number(M) - 1] })[it] as string);
  };
  const writeUnits = (units: number): Cell => (form.isTyped ? units : separate(units));
  const inOrder = (cells: Partial<Record<Column, Cell>>) => columns.map((it) => cells[it] ?? '');
  const writeSale = (sale: Sale) =>
    inOrder({ ...sale, date: writeDate(sale.date), units: writeUnits(sale.units), amount: writeMoney(sale.cents) });
  const writeTotal = (label: string, some: Sale[]) => {
    const sum = (get: (sale: Sale) => number) => some.reduce((all, it) => all + get(it), 0);
    const labelColumn = columns.find((it) => it !== 'units' && it !== 'amount') as Column;
    return inOrder({
      [labelColumn]: label,
      units: writeUnits(sum((it) => it.units)),
      amount: writeMoney(sum((it) => it.cents ?? 0)),
    });
  };

  const rows: Cell[][] = [];
  const merges: string[] = [];
  if (form.title.startsWith('title')) rows.push(['Sales report, 2026']);
  if (form.title.startsWith('details')) rows.push(['Exported:', '2026-12-31'], ['Rows:', String(sales.length)]);
  if (form.title.endsWith('gap')) rows.push([]);
  const top = rows.length;
  if (form.header === 'groups') rows.push(['Order', '', '', 'Details']);
  rows.push(columns);
  if (form.header === 'units') rows.push(inOrder({ units: 'pcs', amount: '(EUR)' }));
  if (form.total === 'on top') rows.push(writeTotal('Total', sales));
  for (const [at, group] of groups.entries()) {
    if (at > 0 && form.groups === 'gaps') rows.push([]);
    if (at > 0 && form.groups === 'repeated headings') rows.push(columns);
    const isOnce = form.groups === 'labels once';
    const letter = String.fromCharCode(65 + form.indent);
    if (isOnce) merges.push(`${letter}${rows.length + 1}:${letter}${rows.length + group.length}`);
    rows.push(...group.map((sale, it) => writeSale(isOnce && it > 0 ? { ...sale, region: '' } : sale)));
    if (form.groups.endsWith('subtotals'))
      rows.push(writeTotal(form.groups === 'subtotals' ? `${group[0]?.region} total` : '', group));
  }
  if (form.total && form.total !== 'on top')
    rows.push(...(sometimes() ? [[]] : []), writeTotal(form.total.replace('bare', ''), sales));
  if (form.below === 'note') rows.push([], ['Source: the shop']);
  if (form.below === 'table') rows.push([], ['Targets'], ['Quarter', 'Target'], ['Q1', '5000'], ['Q2', '7000']);
  if (form.hasTableBeside) {
    for (const [at, cells] of [
      ['Currency', 'Rate'],
      ['Pound', '12'],
      ['Franc', '7'],
    ].entries()) {
      const row = rows[top + at] as Cell[];
      rows[top + at] = [...row, ...Array(7 - row.length).fill(''), ...cells];
    }
  }

  const width = Math.max(...rows.map((row) => row.length));
  const pads = form.pads || form.hasTableBeside;
  const placed = rows.map((row) => [
    ...Array(form.indent).fill(''),
    ...row,
    ...Array(pads ? width - row.length : 0).fill(''),
  ]);
  const writeField = (text: string) =>
    form.quotesAll || /["\n]/.test(text) || text.includes(form.delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
  const content = isWorkbook
    ? makeXlsx({ Sales: { rows: placed.map((row) => row.map((it) => (it === '' ? undefined : it))), merges } })
    : placed.map((row) => row.map(writeField).join(form.delimiter) + form.lineEnd).join('');
  return { sales, content, form, shown: JSON.stringify({ form, rows }).replaceAll('],[', '],\n[') };
}
