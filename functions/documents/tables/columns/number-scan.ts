import { isNumber, Kind } from '../values/kinds.js';
import { type DecimalMark, parseNumber, type WrittenNumber } from '../values/numbers.js';
import type { Cells } from './column.js';

const ABSENT = -1;
/** No decimal type holds more places. */
const MOST_SCALE = 120;

const FEWEST_GROUPED = 10;

/** The numbers of a column as they are written, before it is known what a lone point or comma means. */
export class NumberScan {
  /** The first cell that shows each thing. */
  readonly proves = new Map<DecimalMark, number>();
  readonly open = new Map<DecimalMark, number>();
  /** By the empty text, it has the first number with no unit. Zeros are left out. */
  readonly units = new Map<string, number>();
  codeLike?: number;
  grouped?: number;
  accounting?: number;
  /** All the cells that have the mark of a footnote. */
  readonly footnoted: number[] = [];
  /** Whether each typed number has the same count of decimals. */
  hasFixedScale = true;
  /** It has both a number like `2.500` and a whole one, as no way of writing decimals would give. */
  private hasPaddedOpen = false;
  private hasWhole = false;
  private openCount = 0;
  private readonly digits: Float64Array;
  private readonly scales: Int8Array;
  /** 1 where the number's one mark is a point, and 2 where it is a comma. */
  private readonly openMarks: Uint8Array;
  private readonly long = new Map<number, bigint>();
  private firstScale?: number;
  /** What the open marks have been found to mean. */
  decimal: DecimalMark = '.';

  constructor(readonly cells: Cells) {
    this.digits = new Float64Array(cells.length);
    this.scales = new Int8Array(cells.length).fill(ABSENT);
    this.openMarks = new Uint8Array(cells.length);
    for (let at = 0; at < cells.length; at++) {
      const kind = cells.getKind(at);
      const number = isNumber(kind) && kind !== Kind.uncalculated && parseNumber(cells.getText(at));
      if (!number) continue;
      if (typeof number.digits === 'bigint') this.long.set(at, number.digits);
      this.digits[at] = Number(number.digits);
      this.scales[at] = Math.min(number.scale, MOST_SCALE);
      if (kind === Kind.number) this.learn(number, at);
    }
  }

  private learn(number: WrittenNumber, at: number): void {
    const { proves, openMark, unit = '', scale, digits } = number;
    if (proves && !this.proves.has(proves)) this.proves.set(proves, at);
    if (openMark) {
      this.openMarks[at] = openMark === '.' ? 1 : 2;
      if (!this.open.has(openMark)) this.open.set(openMark, at);
      this.openCount++;
      this.hasPaddedOpen ||= Number(digits) % 10 === 0;
    }
    if (digits !== 0 && !this.units.has(unit)) this.units.set(unit, at);
    this.hasWhole ||= scale === 0 && digits !== 0;
    this.firstScale ??= scale;
    this.hasFixedScale &&= scale === this.firstScale;
    if (number.isCodeLike) this.codeLike ??= at;
    if (number.hasGroups) this.grouped ??= at;
    if (number.hasFootnote) this.footnoted.push(at);
    if (number.isAccounting) this.accounting ??= at;
  }

  /** Whether a point before three digits may well part thousands, even in a file that programs usually write. */
  get suggestsGroups(): boolean {
    return (this.hasPaddedOpen && this.hasWhole) || [...this.units.keys()].some((unit) => /\p{Sc}/u.test(unit));
  }

  /** Whether it has so many numbers like `2,500`, beside whole ones and no others, that their commas part thousands. */
  get showsGroups(): boolean {
    return this.hasPaddedOpen && this.hasWhole && this.openCount >= FEWEST_GROUPED && !this.open.has('.');
  }

  has(at: number): boolean {
    return this.scales[at] !== ABSENT;
  }

  getDigits(at: number): number | bigint {
    return (this.long.size > 0 && this.long.get(at)) || (this.digits[at] as number);
  }

  getScale(at: number): number {
    const partsThousands = this.openMarks[at] === (this.decimal === '.' ? 2 : 1);
    const isPercent = this.units.has('%') && this.cells.getKind(at) === Kind.number;
    return (partsThousands ? 0 : (this.scales[at] as number)) + (isPercent ? 2 : 0);
  }
}
