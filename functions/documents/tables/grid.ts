// Every cell of a file must be in memory before its tables can be found. A million rows fit because they are packed in
// blocks, each with one string for all its texts.
import { tooLarge } from '../refusals.js';
import type { CellRange } from '../sheets/addresses.js';
import type { Cell, RowTraits } from './cell.js';
import { classify, Kind, STORED_KINDS } from './values/kinds.js';

/** A range that was made a table with Excel's "Format as Table". */
export interface DefinedTable {
  range: CellRange;
  hasHeader: boolean;
  /** Its last row holds totals. */
  hasTotals: boolean;
}

/** The empty cells of a row count up to its last one. */
export const MOST_CELLS = 40_000_000;

const BLOCK_BITS = 10;
const BLOCK_ROWS = 1 << BLOCK_BITS;
const NO_TRAITS: RowTraits = {};

class Block {
  /** Where each row's cells begin in `kinds`, and where the last row's end. */
  readonly starts = [0];
  kinds: number[] | Uint8Array = [];
  /** Where each cell's text begins in `text`, and where the last cell's ends. */
  offsets: number[] | Uint32Array = [0];
  parts: string[] = [];
  text = '';

  pack(): void {
    if (!Array.isArray(this.kinds)) return;
    this.kinds = new Uint8Array(this.kinds);
    this.offsets = new Uint32Array(this.offsets);
    // One character beyond Latin-1 makes every slice of a file take two bytes a character. A new text takes what it needs.
    this.text = Buffer.from(this.parts.join('')).toString();
    this.parts = [];
  }
}

/**
 * The cells of one sheet, or of a text file. It keeps only the rows that have a value. A `row` is the index of such a
 * row, from 0. A row's `number` and a `column` are counted from 1, as a spreadsheet counts them.
 */
export class Grid {
  readonly merges: CellRange[] = [];
  readonly definedTables: DefinedTable[] = [];
  readonly hiddenColumns = new Set<number>();
  /** The number of each row. */
  readonly numbers: number[] = [];
  /** The columns of its longest row. */
  width = 0;
  /** The cells that had spaces around their text. */
  trimmedCells = 0;
  private readonly blocks: Block[] = [];
  private readonly traits = new Map<number, RowTraits>();
  private cellCount = 0;

  constructor(
    readonly sheet?: string,
    readonly isHidden = false,
  ) {}

  /** `cells[0]` is in column A. Rows must come in rising order and before any is read. Empty ones may be left out. */
  addRow(number: number, cells: Cell[], traits?: RowTraits): void {
    if (cells.some((cell) => (typeof cell === 'string' ? cell.trim() : cell))) this.keepRow(number, cells, traits);
  }

  /** As `addRow`, for a row that counts even if it is empty. */
  keepRow(number: number, cells: Cell[], traits?: RowTraits): void {
    this.cellCount += cells.length;
    if (this.cellCount > MOST_CELLS) {
      throw tooLarge(`has more than ${MOST_CELLS / 1e6} million cells, the limit for a table. Split it`);
    }
    if (this.numbers.length % BLOCK_ROWS === 0) {
      this.blocks.at(-1)?.pack();
      this.blocks.push(new Block());
    }
    const block = this.blocks.at(-1) as Block;
    const [kinds, offsets] = [block.kinds as number[], block.offsets as number[]];
    let offset = offsets.at(-1) as number;
    for (let at = 0; at < cells.length; at++) {
      const cell = cells[at] ?? '';
      const isTyped = typeof cell === 'string';
      const text = isTyped ? cell.trim() : cell.text;
      if (isTyped && text !== '' && text.length < cell.length) this.trimmedCells++;
      offset += text.length;
      kinds.push(isTyped ? classify(text) : STORED_KINDS[cell.kind]);
      offsets.push(offset);
      block.parts.push(text);
    }
    block.starts.push(kinds.length);
    if (traits && Object.values(traits).includes(true)) this.traits.set(this.numbers.length, traits);
    this.numbers.push(number);
    this.width = Math.max(this.width, cells.length);
  }

  /** The cells that a row was given, with any empty ones at its end. */
  countCells(row: number): number {
    const { starts } = this.blocks[row >> BLOCK_BITS] as Block;
    return (starts[(row % BLOCK_ROWS) + 1] as number) - (starts[row % BLOCK_ROWS] as number);
  }

  getKind(row: number, column: number): Kind {
    const { starts, kinds } = this.blocks[row >> BLOCK_BITS] as Block;
    const at = (starts[row % BLOCK_ROWS] as number) + column - 1;
    return at < (starts[(row % BLOCK_ROWS) + 1] as number) ? (kinds[at] as Kind) : Kind.empty;
  }

  getText(row: number, column: number): string {
    const block = this.blocks[row >> BLOCK_BITS] as Block;
    const at = (block.starts[row % BLOCK_ROWS] as number) + column - 1;
    if (at >= (block.starts[(row % BLOCK_ROWS) + 1] as number)) return '';
    block.pack();
    return block.text.slice(block.offsets[at], block.offsets[at + 1]);
  }

  getTraits(row: number): RowTraits {
    return this.traits.get(row) ?? NO_TRAITS;
  }

  /** Every row. */
  listIndexes(): number[] {
    return this.numbers.map((_, row) => row);
  }

  getNumber(row: number): number {
    return this.numbers[row] as number;
  }
}
