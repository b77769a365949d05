// The words by which a row says that it is no record.
import type { Area } from '../layout/area.js';
import { Kind } from '../values/kinds.js';

const GRAND = [
  '(?:grand|sub)[- ]?total[es]?|(?:gesamt|zwischen|end)summe|gesamt(?:ergebnis|betrag)|sous[- ]tota(?:l|ux)',
  'total[e ]+(?:général|generale?|geral|complessivo)|(?:eind|sub)totaal',
].join('|');
const TOTAL = [
  `${GRAND}|(?:running |overall )?total(?:s|es?|t)?|sum|overall|summe|gesamt|insgesamt|zusammen|totaux|ensemble|totaal`,
  'suma|soma|summa|i alt|yhteensä|razem|ogółem|celkem|összesen|toplam|итого|всего|σύνολο|jumlah',
].join('|');
/** These scripts put no spaces between words. */
const UNSPACED = '合计|合計|总计|總計|総計|小计|小計|합계|소계|총계';
const matchWhole = (words: string) => new RegExp(`^[-*=#( ]*(?:${words})[-*=:：.) ]*$`, 'iu');

const ENDING = new RegExp(`(?<=(?:(?<![\\p{L}\\d])(?:${TOTAL}|ergebnis)|${UNSPACED}|汇总|集計)[:.*) ]*)`, 'iuy');

/** It matches backwards from the end, since a search through every text would be slow. */
function endsInTotal(text: string): boolean {
  ENDING.lastIndex = text.length;
  return ENDING.test(text);
}

/** A cell has the first of these that fits it. */
const WORDS = {
  /** "Grand total" or "Subtotal", which nothing else is called. */
  grand: matchWhole(`${GRAND}|${UNSPACED}`),
  /** "Total". */
  whole: matchWhole(`${TOTAL}|計|计`),
  /** "Total North", or "Total Wine". */
  first: new RegExp(`^[-*=#( ]*(?:(?:${TOTAL})(?![\\p{L}\\d])|${UNSPACED})`, 'iu'),
  /** "North total". */
  last: { test: endsInTotal },
  /** "All ages", or the stars with which SAP marks a total. */
  all: /^(?:all(?![\p{L}\d])|both sexes$|\*+$)/iu,
  /** A line of accounts that follows from those above it. */
  result:
    /^(?:(?:gross|net|operating) (?:\w+ )?(?:profit|income|loss|margin|earnings|assets|cash ?flow)|(?:profit|loss|income)\S* (?:before|after|for the) |ebit(?:da)?$)/i,
  balance:
    /^(?:(?:opening|closing|beginning|starting|ending) balance\b|balance [bc]\/?[fd]\b|(?:balance )?(?:carried|brought) forward|übertrag$|(?:anfangs|end)saldo)/iu,
  /** A part of the row above it. */
  part: /^[-–( ]*(?:of which|thereof|davon|darunter)\b/i,
  statistic: matchWhole(
    'average|avg|mean|median|count|min(?:imum)?|max(?:imum)?|std\\.? ?dev|durchschnitt|mittelwert|moyenne|promedio|平均',
  ),
};
/** Nearly every cell fails this one test, which stands for all the patterns above. */
const ANY_START = new RegExp(
  Object.values(WORDS)
    .flatMap((it) => (it instanceof RegExp ? it.source : []))
    .join('|'),
  'iuy',
);
const LONGEST = 80;

export type TotalWord = keyof typeof WORDS;

export interface Label {
  word: TotalWord;
  column: number;
}

const NAMES = Object.keys(WORDS) as TotalWord[];

export const isTotalAlone = (label?: Label): boolean => label?.word === 'grand' || label?.word === 'whole';

export const claimsNoSum = (label?: Label): boolean => /statistic|balance|part/.test(label?.word ?? '');

/** Few names of people or products are such. */
export const isCalledTotal = (label?: Label): boolean => isTotalAlone(label) || label?.word === 'last';

function findWord(text: string): TotalWord | undefined {
  ANY_START.lastIndex = 0;
  const hasAny = text.length <= LONGEST && (ANY_START.test(text) || endsInTotal(text));
  return hasAny ? NAMES.find((it) => WORDS[it].test(text)) : undefined;
}

/** The first cell of a row that says "Total" alone, or else the first that has any of these words. */
export function findLabel({ grid, left, right }: Area, row: number): Label | undefined {
  const last = Math.min(right, grid.countCells(row));
  let isFirst = true;
  let label: Label | undefined;
  for (let column = left; column <= last; column++) {
    const kind = grid.getKind(row, column);
    // Further on, a star stands in for a figure.
    const text = kind === Kind.text || (isFirst && kind === Kind.missing) ? grid.getText(row, column) : '';
    const word = text && findWord(text);
    if (word && isTotalAlone({ word, column })) return { word, column };
    if (word) label ??= { word, column };
    isFirst &&= kind === Kind.empty;
  }
  return label;
}
