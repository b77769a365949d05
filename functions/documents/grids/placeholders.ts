// A script that writes a workbook may store 0 in the place of each formula's result. Whether a 0 is such a
// placeholder shows only in the other formulas, which may come after it.
import { type Calculation, shiftFormula } from '../office/xlsx-formulas.js';
import { LAST_COLUMN } from '../sheets/addresses.js';

/** All the formulas of a workbook, whose writer either calculates or does not. */
const WHOLE_WORKBOOK = '';

/**
 * Names the formulas whose results stand or fall together. XlsxWriter stores what it is given for each formula, so
 * there these are the copies of one formula on one sheet. They read the same once they are moved to one cell.
 */
export function nameGroup({ storesZeros }: Calculation, sheet = '', formula = '', row = 0, column = 0): string {
  return storesZeros ? `${sheet}!${shiftFormula(formula, -row, LAST_COLUMN - column)}` : WHOLE_WORKBOOK;
}

/** A sheet of formulas that all differ must not fill the memory. A 0 in a further group is not trusted. */
const MOST_GROUPS = 50_000;

export class Placeholders {
  private readonly calculated = new Set<string>();
  private readonly doubted = new Set<string>();

  /** Notes that a formula has a result other than 0. */
  addResult(group: string): void {
    if (this.calculated.size < MOST_GROUPS) this.calculated.add(group);
  }

  /** Whether a formula's 0 is a result, as far as is known yet. */
  trustZero(group: string): boolean {
    if (this.calculated.has(group)) return true;
    if (this.doubted.size < MOST_GROUPS) this.doubted.add(group);
    return false;
  }

  /** A 0 is in doubt, which a result on any sheet would settle. */
  get dependsOnOtherSheets(): boolean {
    return this.doubted.has(WHOLE_WORKBOOK) && !this.calculated.has(WHOLE_WORKBOOK);
  }

  /** A 0 was not trusted, and has since proved to be a result. */
  get hasMisjudged(): boolean {
    return [...this.doubted].some((group) => this.calculated.has(group));
  }
}
