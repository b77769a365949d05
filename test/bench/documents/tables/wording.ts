// What cells and paragraphs say.
import type { Dice } from './dice.js';

export const split = (list: string) => list.split(', ');

export const PLACES = split(
  'Leeds, Porto, Lyon, Gdansk, New York, San Diego, Cork, Zürich, Rio de Janeiro, Oslo, Cape Town, Graz, Turin, Osaka',
);
export const TEAMS = split('Legal, Finance, Sales, Human Resources, IT, Field Service, Research, Purchasing, Security');
const GOODS = split(
  'bracket, cable, valve, hinge, filter, pump, gasket, bearing, sensor, switch, panel, hose, clamp, relay, washer',
);
const MATERIALS = split('Steel, Brass, Copper, Nylon, Rubber, Ceramic, Heavy-duty, Galvanised, Compact, Sealed');
const TRADES = split('Water, Energy, Books, Market, Transit, Garage, Bakery, Telecom, Insurance, Pharmacy');
const ACTIONS = split('Review, Replace, Inspect, Approve, Archive, Renew, Audit, Move, Test, Document, Cancel, Extend');
const OBJECTS = split(
  'the supplier contract, all fire doors, the backup schedule, last year’s accounts, the loading bay, ' +
    'our long-term lease, the payroll export, each access badge, the cooling system, open purchase orders',
);
const CLAUSES = split(
  'before the end of the quarter, as agreed with the landlord, unless the board objects, within 30 days, ' +
    'including delivery and packing, at no extra charge, subject to a written quote, for both warehouses, ' +
    'after the annual inspection, under clause 4.2, with a two-year warranty, once funding is confirmed',
);
const MONTHS = split('Jan, Feb, Mar, Apr, May, Jun, Jul, Aug, Sep, Oct, Nov, Dec');

export const makeProduct = (dice: Dice) =>
  `${dice.pick(MATERIALS)} ${dice.pick(GOODS)}${dice.chance(0.5) ? ` ${dice.between(4, 90)} mm` : ''}`;
export const makePayee = (dice: Dice) =>
  `${dice.pick(['Card', 'Transfer', 'Direct debit'])} ${dice.pick(PLACES)} ${dice.pick(TRADES)}`;
export const makeTask = (dice: Dice) => `${dice.pick(ACTIONS)} ${dice.pick(OBJECTS)}`;

/** Adds up to three clauses, so that a column has cells of one line and of several. */
export function lengthen(dice: Dice, text: string): string {
  const clauses = Array.from({ length: dice.pick([0, 0, 1, 1, 2, 3]) }, () => dice.pick(CLAUSES));
  return [text, ...new Set(clauses)].join(' ');
}

export function makeParagraph(dice: Dice): string {
  const makeSentence = () => `${lengthen(dice, `${dice.pick(TEAMS)} will ${makeTask(dice).toLowerCase()}`)}.`;
  return Array.from({ length: dice.between(1, 5) }, makeSentence).join(' ');
}

/** How one document writes its numbers and dates. */
export function pickNotation(dice: Dice) {
  const [thousands, point] = dice.pick([',.', ',.', ',.', '.,', ' ,']);
  const currency = dice.pick(['#', '#', '#', '$#', '£#', '# €']);
  const dateForm = dice.pick(['y-m-d', 'd/m/y', 'd.m.y', 'd b y', 'b d, y']);
  const writeNumber = (value: number, decimals = 0) =>
    value
      .toFixed(decimals)
      .replace('.', `${point}`)
      .replace(/\B(?=(\d{3})+\b)/g, `${thousands}`);
  return {
    writeNumber,
    writeMoney: (value: number) => currency.replace('#', () => writeNumber(value, 2)),
    writeDate(dayOfYear: number): string {
      const [y, m, d] = new Date(Date.UTC(2024, 0, 1 + dayOfYear)).toISOString().split(/[-T]/);
      const parts: Record<string, string | undefined> = { y, m, d, b: MONTHS[Number(m) - 1] };
      return dateForm.replace(/[ymdb]/g, (letter) => `${parts[letter]}`);
    },
  };
}
