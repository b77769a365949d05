import { Area, type ColumnProfile, listKeyColumns } from '../layout/area.js';
import type { Suspect } from './suspect.js';
import { findLabel, type Label } from './total-words.js';

/** What shows that a row of a table may be a total, besides its figures. */
export class Signs {
  readonly keys: ColumnProfile[];
  /** The last column that most records fill. */
  private readonly right: number;
  private readonly isBoldRare: boolean;
  /** The numbers of the rows that Excel's own tables have for their totals. */
  private readonly definedEnds: Set<number>;

  constructor(
    private readonly area: Area,
    profile: ColumnProfile[],
  ) {
    const { grid, rows } = area;
    this.keys = listKeyColumns(profile);
    this.right = profile.findLast(({ filled }) => filled > 0.5)?.column ?? area.right;
    this.isBoldRare = rows.filter((row) => grid.getTraits(row).isBold).length <= rows.length / 2;
    this.definedEnds = new Set(area.listDefinedTables().flatMap((it) => (it.hasTotals ? it.range.bottom : [])));
  }

  isSuspect(row: number): boolean {
    const { area, keys } = this;
    const isBare = keys.length > 0 && area.countLacking(row, keys) >= keys.length / 2;
    return isBare || this.isDeclared(row) || this.isStressed(row) || this.findOwnLabel(row) !== undefined;
  }

  /** The workbook says that it is a total. In a whole record, the formula may be that of a cell beside the table. */
  isDeclared(row: number): boolean {
    const { grid, left } = this.area;
    if (this.definedEnds.has(grid.getNumber(row))) return true;
    if (!grid.getTraits(row).isSum) return false;
    const filled = new Area(grid, [row], 1, grid.width).listFilled(row);
    const hasNeighbour = filled.some((column) => column < left || column > this.right);
    return !hasNeighbour || !this.isComplete(row) || this.findOwnLabel(row) !== undefined;
  }

  describe(at: number): Omit<Suspect, 'figures'> {
    const { area } = this;
    const row = area.rows[at] as number;
    const label = this.findOwnLabel(row);
    const others = this.keys.filter(({ column, holds }) => column !== label?.column || holds !== 'words');
    const isSetOff = at === area.rows.length - 1 || area.followsGap(at) || area.followsGap(at + 1);
    const lacking = area.countLacking(row, others);
    return { row, label, keyCount: others.length, lacking, isStressed: this.isStressed(row), isSetOff };
  }

  private isStressed(row: number): boolean {
    return this.isBoldRare && this.area.grid.getTraits(row).isBold === true;
  }

  private isComplete(row: number): boolean {
    return this.keys.length > 0 && this.area.countLacking(row, this.keys) === 0;
  }

  /** Beside a whole record, the word labels a figure that is no part of the table. */
  private findOwnLabel(row: number): Label | undefined {
    const label = findLabel(this.area, row);
    return label && label.column > this.right && this.isComplete(row) ? undefined : label;
  }
}
