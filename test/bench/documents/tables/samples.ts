// Draws documents with known tables. A sample is both what a writer is told and the truth that is scored against.
import { type Dice, makeDice } from './dice.js';
import { type ColumnPlan, planSubjects } from './subjects.js';
import { makeParagraph } from './wording.js';

const WRITERS = ['reportlab', 'chromium', 'fpdf2'] as const;
const RULES = ['grid', 'horizontal', 'heading only', 'shaded', 'none'] as const;
/** Points beside, and above and below, a cell's text. */
const PADDINGS = { tight: [3, 1], usual: [5, 3], loose: [9, 6] } as const;
const MARGIN = 45;
const A4 = [595, 842] as const;

export interface Table {
  caption: string;
  /** `wrapAt` is the width in points at which a column's text wraps, or 0. */
  columns: { heading: string; align: 'left' | 'center' | 'right'; wrapAt: number }[];
  rows: string[][];
}

export type Sample = ReturnType<typeof drawSample>;

function drawLook(dice: Dice, index: number) {
  const padding = dice.pick(['tight', 'usual', 'usual', 'loose'] as const);
  return {
    writer: WRITERS[index % WRITERS.length],
    rules: RULES[index % RULES.length],
    font: dice.pick(['Helvetica', 'Helvetica', 'Times'] as const),
    fontSize: dice.pick([8, 9, 9, 10, 11]),
    padding,
    paddingPoints: PADDINGS[padding],
    wrapped: dice.chance(0.45),
    wrappedHeadings: dice.chance(0.4),
    verticalAlign: dice.pick(['top', 'top', 'middle', 'bottom'] as const),
    boldHeadings: dice.chance(0.8),
    numberAlign: dice.pick(['right', 'right', 'right', 'center', 'left'] as const),
    labelAlign: dice.pick(['left', 'left', 'left', 'center'] as const),
    fullWidth: dice.chance(0.6),
    sparse: dice.chance(0.3),
    long: dice.chance(0.4),
    repeatHeadings: dice.chance(0.5),
    runningLines: dice.chance(0.6),
    // fpdf2 has no way to draw a table in another order.
    byColumn: dice.chance(0.25) && WRITERS[index % WRITERS.length] !== 'fpdf2',
    // A `rotated` page is stored upright and shown turned. A `sideways` one is shown upright, with its text running up.
    page: dice.pick([...Array<'portrait'>(7).fill('portrait'), 'landscape', 'rotated', 'sideways'] as const),
  };
}
type Look = ReturnType<typeof drawLook>;

const getPageSize = ({ page }: Look) => (page === 'portrait' ? A4 : ([A4[1], A4[0]] as const));

function drawTable(dice: Dice, look: Look, plans: ColumnPlan[], length: number, caption: string): Table {
  const keptShare = dice.pick([0.2, 0.6, 1, 1]);
  const columns = plans
    .filter(({ optional }) => !optional || dice.chance(keptShare))
    .map(({ heading, type, optional, makeValue }) => {
      const emptyShare = optional && look.sparse ? dice.pick([0.2, 0.5, 0.8]) : 0;
      const values = Array.from({ length }, (_, row) => (dice.chance(emptyShare) ? '' : makeValue(row)));
      const wrapAt = type === 'text' && look.wrapped ? dice.between(12, 20) * look.fontSize : 0;
      const headingLines = look.wrappedHeadings ? heading.split(' ') : [heading];
      const letters = Math.max(...[...headingLines, ...values].map((text) => text.length));
      // A little more than the letters need, so that no writer has to squeeze the table.
      const width = (wrapAt || (letters + 1) * look.fontSize * 0.56) + 2 * look.paddingPoints[0];
      const align = { text: 'left' as const, label: look.labelAlign, number: look.numberAlign }[type];
      return { heading, align, wrapAt, values, width, optional };
    });
  while (columns.reduce((total, { width }) => total + width, 2 * MARGIN) > getPageSize(look)[0]) {
    const last = columns.findLastIndex(({ optional }) => optional);
    if (last < 0) break;
    columns.splice(last, 1);
  }
  return {
    caption,
    columns: columns.map(({ heading, align, wrapAt }) => ({ heading, align, wrapAt })),
    rows: Array.from({ length }, (_, row) => columns.map(({ values }) => values[row] ?? '')),
  };
}

function drawSample(dice: Dice, index: number) {
  const look = drawLook(dice, index);
  const subjects = Object.entries(planSubjects(dice, look.wrapped));
  const count = !look.long && dice.chance(0.25) ? 2 : 1;
  const chosen = Array.from({ length: count }, (_, nth) => subjects[(index + 3 * nth) % subjects.length]).filter(
    (subject) => subject !== undefined,
  );
  const tables = chosen.map(([name, plans], nth) => {
    const length = look.long ? dice.between(60, 90) : dice.between(3, 16);
    return drawTable(dice, look, plans, length, dice.chance(0.6) ? `Table ${nth + 1}: Overview of ${name}` : '');
  });
  const drawProse = () => Array.from({ length: dice.between(0, 2) }, () => makeParagraph(dice));
  return {
    name: `${String(index).padStart(3, '0')}-${look.writer}-${chosen[0]?.[0]}`,
    ...look,
    pageSize: getPageSize(look),
    margin: MARGIN,
    title: 'Report to the board',
    header: ['Example Holdings Ltd', 'Internal use only'] as const,
    before: drawProse(),
    tables,
    after: drawProse(),
  };
}

/** Every 120 samples pair each writer with each kind of rules and each subject. */
export function drawSamples(seed: number, count: number): Sample[] {
  const dice = makeDice(seed);
  return Array.from({ length: count }, (_, index) => drawSample(dice, index));
}

/** The groups in which a sample's score is reported. */
export function listKinds(sample: Sample): string[] {
  const widest = Math.max(...sample.tables.map(({ columns }) => columns.length));
  const isWrapped = sample.tables.some(({ columns }) => columns.some(({ wrapAt }) => wrapAt));
  const isSparse = sample.tables.some(({ rows }) => rows.flat().includes(''));
  return [
    `writer: ${sample.writer}`,
    `rules: ${sample.rules}`,
    `cells: ${isWrapped ? `wrapped, ${sample.verticalAlign}` : 'one line'}`,
    `columns: ${widest <= 3 ? `${widest}` : widest <= 7 ? '4 to 7' : '8 to 12'}`,
    `length: ${sample.long ? `pages, heading ${sample.repeatHeadings ? 'repeated' : 'once'}` : 'short'}`,
    `numbers: ${sample.numberAlign}`,
    `padding: ${sample.padding}`,
    `page: ${sample.page}`,
    isSparse && 'with empty cells',
    sample.wrappedHeadings && 'with headings that may wrap',
    sample.runningLines && 'with header and footer',
    sample.byColumn && 'with columns drawn one by one',
    sample.tables.length > 1 && 'with two tables',
  ].filter((kind) => kind !== false);
}
