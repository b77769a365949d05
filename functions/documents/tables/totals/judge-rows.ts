// Goes down a table, and compares each row that is labelled, bold or incomplete with the rows above and below it.
import type { Area, ColumnProfile } from '../layout/area.js';
import { Signs } from './signs.js';
import { listMatches, listSummed, RunningSums, readFigures, type Sums, subtractSums } from './sums.js';
import { judgeSums, type Suspect, standsOut, type Verdict } from './suspect.js';
import { claimsNoSum, isTotalAlone } from './total-words.js';

/** A profit is compared with the differences between so many latest totals. */
const RECENT_TOTALS = 8;

export interface Judged extends Suspect {
  verdict: Verdict;
  /** It is a total whatever its figures are. */
  isEvident: boolean;
  isUnequal: boolean;
  /** The sums of the records above it, and of those up to and with it. */
  above: Sums;
  through: Sums;
}

/** `all` has the sums of all the records. */
export function judgeRows(area: Area, profile: ColumnProfile[]): { judged: Judged[]; all: Sums } {
  const { rows } = area;
  const columns = listSummed(area, profile);
  const signs = new Signs(area, profile);
  const suspected = new Set(rows.filter((row) => signs.isSuspect(row)));
  const sums = new RunningSums(columns.length);
  const judged: Judged[] = [];
  const lastPlain = rows.findLastIndex((row) => !suspected.has(row));
  for (let at = 0; suspected.size > 0 && at < rows.length; at++) {
    const row = rows[at] as number;
    const figures = readFigures(area, row, columns);
    const before = judged.at(-1)?.row === rows[at - 1] ? judged.at(-1)?.verdict : undefined;
    const endsGroup = at === rows.length - 1 || area.followsGap(at + 1);
    const isResult = before !== undefined && endsGroup && signs.keys.length === 1 && isDifference(figures, judged);
    if (area.followsGap(at)) sums.markBreak();
    if (!suspected.has(row) && !isResult) {
      sums.add(figures);
      continue;
    }
    const suspect = { ...signs.describe(at), figures };
    const [above, groups] = [sums.copy(), sums.listGroups()];
    const place = {
      isFirst: at === 0,
      isAtEnd: at > lastPlain,
      followsTotal: before === 'sure',
      followsGap: area.followsGap(at),
      above,
    };
    const isEvident = isResult || signs.isDeclared(row) || standsOut(suspect, place);
    const verdict = isEvident ? 'sure' : judgeSums(suspect, groups);
    const claimsSum = isEvident && !isResult && !claimsNoSum(suspect.label) && suspect.label?.word !== 'result';
    const isUnequal =
      claimsSum && figures.some((it) => it?.value) && groups.every((it) => listMatches(figures, it, true).length === 0);
    // A row that is called a total may head the rows below it, and must not count among them.
    if (verdict || isTotalAlone(suspect.label)) sums.markBreak();
    else sums.add(figures);
    if (verdict === 'likely') sums.setAside(figures);
    judged.push({ ...suspect, verdict, isEvident, isUnequal, above, through: sums.copy() });
  }
  judgeLeading(judged, sums.copy());
  return { judged, all: sums.copy() };
}

/** Whether all of a row's figures are an earlier total less the latest, as a profit is. */
function isDifference(figures: Suspect['figures'], judged: Judged[]): boolean {
  const totals = judged.slice(-RECENT_TOTALS).filter(({ verdict }) => verdict);
  const [last, ...earlier] = totals
    .reverse()
    .map((it) => ({ values: it.figures.map((figure) => figure?.value ?? 0), rowCount: 0 }));
  const count = figures.filter((it) => it?.value).length;
  return (
    count > 0 && earlier.some((it) => listMatches(figures, subtractSums(it, last as Sums), false).length === count)
  );
}

/** A total may stand above its rows, which reach to the next such row or to the table's end. */
function judgeLeading(judged: Judged[], all: Sums): void {
  const heads = judged.filter(({ label, isStressed }) => label || isStressed);
  for (const [at, head] of heads.entries()) {
    const groups = [heads[at + 1]?.above ?? all, all].map((end) => subtractSums(end, head.through));
    const verdict = judgeSums(
      head,
      groups.filter(({ rowCount }) => rowCount > 1),
    );
    if (verdict) head.isUnequal = false;
    if (verdict && head.verdict !== 'sure') head.verdict = verdict;
  }
}
