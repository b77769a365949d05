// The kinds of table that people make, each as the columns that it may have.
import type { Dice } from './dice.js';
import { lengthen, makePayee, makeProduct, makeTask, PLACES, pickNotation, split, TEAMS } from './wording.js';

export interface ColumnPlan {
  heading: string;
  /** A `text` may be wrapped, a `label` never is, and a `number` is mostly aligned to the right. */
  type: 'text' | 'label' | 'number';
  makeValue(row: number): string;
  /** Whether a table may do without the column, or leave cells of it empty. */
  optional?: boolean;
}

export function planSubjects(dice: Dice, wrapped: boolean): Record<string, ColumnPlan[]> {
  const { writeNumber, writeMoney, writeDate } = pickNotation(dice);
  const plan = (type: ColumnPlan['type']) => (heading: string, makeValue: ColumnPlan['makeValue']) => ({
    heading,
    type,
    makeValue,
  });
  const [label, number] = [plan('label'), plan('number')];
  const text = (heading: string, make: (dice: Dice) => string) =>
    plan('text')(heading, () => (wrapped ? lengthen(dice, make(dice)) : make(dice)));
  const choice = (heading: string, choices: string[]) => label(heading, () => dice.pick(choices));
  const money = (heading: string, least = 1, most = 4) =>
    number(heading, () => writeMoney(dice.magnitude(least, most)));
  const count = (heading: string, least = 1, most = 2) =>
    number(heading, () => writeNumber(dice.magnitude(least, most)));
  const percent = (heading: string) => number(heading, () => `${writeNumber(dice.magnitude(1, 2), 1)}%`);
  const date = (heading: string) => label(heading, () => writeDate(dice.between(0, 700)));
  const code = (heading: string, prefix: string) => {
    const first = dice.between(1000, 8000);
    return label(heading, (row) => `${prefix}${first + row * 7 + dice.between(0, 6)}`);
  };
  const optional = (...columns: ColumnPlan[]) => columns.map((column) => ({ ...column, optional: true }));
  const writeResult = () => {
    const figure = writeNumber(dice.magnitude(3, 6));
    return dice.pick([figure, figure, figure, figure, `(${figure})`, '–']);
  };

  // In some statements all money comes in early, or late, so that a column is empty on whole pages.
  const isInSeason = dice.pick([() => true, (row: number) => row < 12, (row: number) => row > 55]);
  const paidIn = Array.from({ length: 200 }, (_, row) => isInSeason(row) && dice.chance(0.3));
  return {
    statement: [
      label('Date', (row) => writeDate(row >> 1)),
      ...optional(choice('Type', split('DD, POS, ATM, SO, FPI'))),
      text('Details', makePayee),
      ...optional(code('Reference', 'TX')),
      number('Paid out', (row) => (paidIn[row] ? '' : writeMoney(dice.magnitude(1, 3)))),
      number('Paid in', (row) => (paidIn[row] ? writeMoney(dice.magnitude(2, 4)) : '')),
      money('Balance', 4, 5),
    ],
    invoice: [
      label('Pos.', (row) => `${row + 1}`),
      ...optional(code('Article number', 'A-')),
      text('Description', makeProduct),
      count('Qty'),
      ...optional(choice('Unit', split('pcs, m, kg, box')), money('Price per item', 1, 3), percent('Discount')),
      money('Net amount', 2, 5),
    ],
    prices: [text('Product', makeProduct), ...optional(count('In stock', 1, 4)), money('List price', 2, 4)],
    requirements: [
      code('ID', 'REQ-'),
      text('Requirement', makeTask),
      ...optional(choice('Priority', split('Must, Should, May'))),
    ],
    actions: [
      code('Ticket', '#'),
      text('Agreed action', makeTask),
      choice('Owner', TEAMS),
      ...optional(
        date('Due date'),
        choice('Status', split('Open, Done, In progress, On hold')),
        text('Next step', makeTask),
      ),
    ],
    accounts: [
      text('Cost item', makeProduct),
      ...optional(number('Note', () => `${dice.between(1, 30)}`)),
      number('2024', () => writeNumber(dice.magnitude(4, 6))),
      number('2023', writeResult),
      ...optional(
        ...split('2022, 2021, 2020').map((year) => number(year, writeResult)),
        percent('Change on prior year'),
      ),
    ],
    statistics: [
      label('District', (row) => `${PLACES[row % PLACES.length]} ${1 + Math.floor(row / PLACES.length)}`),
      count('Resident population', 5, 6),
      ...optional(
        ...split('Births, Deaths, Moved in, Moved out, New homes, Firms').map((heading) => count(heading, 1, 4)),
        ...split('Aged under 18, Aged 65 or over, Out of work, Turnout').map(percent),
      ),
    ],
    shipments: [
      code('Order no.', 'PO'),
      date('Shipped on'),
      ...optional(choice('From', PLACES), choice('Destination', PLACES), text('Contents', makeProduct)),
      count('Gross weight (kg)', 1, 4),
      ...optional(
        count('Pallets'),
        choice('Insured', ['Yes', 'No']),
        choice('Fragile', ['X', '']),
        money('Freight cost'),
      ),
    ],
  };
}
