/**
 * A value that a workbook or a JSON line stores with its type, so that nothing about it needs guessing. Its text is:
 *
 * - `number`: as JavaScript writes one, such as `-1234.5` or `1e-7`.
 * - `date`: `2026-03-04`, or `2026-03-04T09:30:00` with or without a fraction of a second.
 * - `time`: `09:30:00`. It is a duration if its hours are 24 or more, or if it begins with `-`.
 * - `boolean`: `true` or `false`.
 * - `error`: as the sheet shows it, such as `#N/A`.
 * - `uncalculated`: the formula whose result the file does not hold, or nothing if that is not known.
 */
export interface StoredValue {
  kind: 'number' | 'date' | 'time' | 'boolean' | 'error' | 'uncalculated';
  text: string;
}

/** A string is a text as it was typed, which may still read as a number or a date. */
export type Cell = string | StoredValue | undefined;

/** What a workbook says of a row besides its values. */
export interface RowTraits {
  isHidden?: boolean;
  /** Each of its cells that has a value is bold. */
  isBold?: boolean;
  /** Each of its cells that has a value is struck out. */
  isStruck?: boolean;
  /** One of its cells has a formula that adds up several rows of that cell's own column, as SUM(C2:C9) in C10 does. */
  isSum?: boolean;
}
