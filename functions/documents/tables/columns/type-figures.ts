// Decides how a column of numbers or of dates is read, and says so in its notes.
import { counted } from '../../../../common/counted.js';
import { nameSome, quote } from '../../../../common/quote.js';
import type { FoundTable, TableOptions } from '../found-table.js';
import type { DateOrder } from '../values/dates.js';
import { Kind } from '../values/kinds.js';
import { type DecimalMark, formatPlainly } from '../values/numbers.js';
import { type Cells, describeCell, describeCells, type TypedColumn } from './column.js';
import { type DateScan, makeDateColumn } from './date-column.js';
import { makeNumberColumn } from './number-column.js';
import type { NumberScan } from './number-scan.js';
import { type Settled, settle } from './settle.js';
import { makeTextColumn } from './text-column.js';

export interface Conventions {
  given: TableOptions;
  proven: FoundTable['proven'];
  isPointUsual: boolean;
}

const MARK_NAMES = { '.': 'point', ',': 'comma' };
const ORDER_NAMES = { dmy: 'day', mdy: 'month' };
/** The numbers by which spreadsheets count the days from 1954 to 2064. */
const SERIAL_DAY = /^[2-5]\d{4}(?:\.\d+)?$/;
const DATE_NAME = /(?:^|[^a-z])(?:date|datum|day|fecha|data)(?:$|[^a-z])|[a-z]Date/i;

/** `nulls` are the notes on its stand-ins, and `strays` its cells that are no numbers. */
export function typeNumbers(
  scan: NumberScan,
  strays: number[],
  nulls: string[],
  conventions: Conventions,
): TypedColumn {
  const { cells, units, codeLike, proves, footnoted } = scan;
  const keepText = (reason: string) => makeTextColumn(cells, [`is text, ${reason}.`]);
  const isPaddedAmount = proves.size > 0 && scan.hasFixedScale;
  if (codeLike !== undefined && !isPaddedAmount)
    return keepText(`to keep codes such as ${describeCell(cells, codeLike)}`);
  if (footnoted.length > cells.length / 2) return keepText(`to keep marks such as ${describeCells(cells, footnoted)}`);
  const named = [...units].filter(([unit]) => unit !== '' || units.has('%'));
  if (named.length > 1) {
    const examples = nameSome(named.map(([, at]) => describeCell(cells, at)));
    return keepText(`since it mixes units that cannot be added: ${examples}`);
  }

  const [open] = scan.open.values();
  const settled = open === undefined ? undefined : settleMark(scan, open, conventions);
  if (settled?.doubt) {
    return strays.length > 0
      ? keepText(describeStrays(cells, strays, 'number'))
      : { ...makeTextColumn(cells), type: 'DECIMAL(19,3)', doubt: settled.doubt, needs: 'decimal' };
  }
  const forms: string[] = [];
  if (settled && 'answer' in settled) scan.decimal = settled.answer;
  const isPlain = scan.decimal === '.' && !scan.open.has(',');
  if (settled && 'answer' in settled && !(isPlain && proves.has('.') && proves.size === 1)) {
    const meaning = formatPlainly(scan.getDigits(open as number), scan.getScale(open as number));
    forms.push(
      `a decimal ${MARK_NAMES[settled.answer]}, ${settled.reason}, so ${quote(cells.getText(open as number))} is ${meaning}`,
    );
  } else if (proves.has(',')) forms.push(proves.has('.') ? 'both decimal commas and points' : 'decimal commas');
  else if (scan.grouped !== undefined) forms.push('marks between thousands');
  if (scan.accounting !== undefined) forms.push(`${quote(cells.getText(scan.accounting))} as negative`);
  const [unit] = named[0] ?? [];
  if (unit) forms.push(unit === '%' ? 'percentages as fractions, so 5% is 0.05' : `the unit ${unit} left out`);
  if (footnoted.length > 0) forms.push(`the marks of footnotes left out, in ${describeCells(cells, footnoted)}`);
  if (codeLike !== undefined) forms.push('leading zeros left out');
  const notes = [...(forms.length > 0 ? [`is read with ${forms.join('; ')}.`] : []), ...nulls];

  if (strays.length > 0) {
    const rewrite = (at: number) =>
      scan.has(at) ? formatPlainly(scan.getDigits(at), scan.getScale(at)) : cells.getText(at);
    return makeMixedColumn(cells, strays, 'number', notes, rewrite);
  }
  if (DATE_NAME.test(cells.name) && SERIAL_DAY.test(cells.getText(0))) {
    notes.push("holds numbers that may be a spreadsheet's dates: DATE '1899-12-30' + floor(value)::INT gives the day.");
  }
  const column = makeNumberColumn(scan, notes);
  return column ? { ...column, unit } : keepText('since its numbers have too many digits for one type');
}

function settleMark(
  scan: NumberScan,
  open: number,
  { given, proven, isPointUsual }: Conventions,
): Settled<DecimalMark> {
  const isUsual = scan.showsGroups || (isPointUsual && !scan.open.has(',') && !scan.suggestsGroups);
  return settle(scan.cells, open, scan.proves, {
    argument: 'decimal',
    given: given.decimal,
    proven: proven.decimal,
    usual: isUsual ? '.' : undefined,
    readings: 'may have decimals, or be in the thousands',
    choices: '"." or ","',
  });
}

export function typeDates(
  scan: DateScan,
  others: number[],
  nulls: string[],
  { given, proven }: Conventions,
): TypedColumn {
  const { cells, open, proves } = scan;
  const strays = [...others, ...scan.invalid];
  const settled =
    open === undefined
      ? undefined
      : settle<DateOrder>(cells, open, proves, {
          argument: 'dateOrder',
          given: given.dateOrder,
          proven: proven.dateOrder,
          usual: scan.hasOnlyPoints ? 'dmy' : undefined,
          readings: 'may have the day or the month first',
          choices: '"dmy" or "mdy"',
        });
  if (settled?.doubt) {
    return strays.length > 0
      ? makeTextColumn(cells, [`is text, ${describeStrays(cells, strays, 'date')}.`])
      : {
          ...makeTextColumn(cells),
          type: scan.hasTimes ? 'TIMESTAMP' : 'DATE',
          doubt: settled.doubt,
          needs: 'dateOrder',
        };
  }
  const [only, second] = proves.keys();
  const { answer = only, reason } = settled && 'answer' in settled ? settled : {};
  const order =
    second && !reason ? 'in the one order that each date allows' : answer && `with the ${ORDER_NAMES[answer]} first`;
  const notes = [...(order ? [`is read ${order}${reason ? `, ${reason}` : ''}.`] : []), ...nulls];
  const column = makeDateColumn(scan, answer ?? 'dmy', notes);
  return strays.length === 0
    ? column
    : makeMixedColumn(cells, strays, 'date', notes, (at) => `${column.getValue(at) ?? cells.getText(at)}`);
}

const describeStrays = (cells: Cells, strays: number[], noun: string): string =>
  `since ${counted(strays.length, 'cell')} ${strays.length === 1 ? 'is' : 'are'} no ${noun}: ${describeCells(cells, strays)}`;

/** Its figures are written plainly, so that a cast cannot misread them. Among many words they may be codes, and stay. */
function makeMixedColumn(
  cells: Cells,
  strays: number[],
  noun: string,
  notes: string[],
  rewrite: (at: number) => string,
): TypedColumn {
  const reason = `is text, ${describeStrays(cells, strays, noun)}.`;
  if (strays.length > cells.length / 3)
    return makeTextColumn(cells, [`${reason} Its ${noun}s are as they were written.`]);
  const advice = `${reason} It sorts as text too. TRY_CAST gives its ${noun}s, which are written plainly, and leaves those cells out.`;
  return makeTextColumn(cells, [advice, ...notes], (at) => (cells.getKind(at) === Kind.missing ? null : rewrite(at)));
}
