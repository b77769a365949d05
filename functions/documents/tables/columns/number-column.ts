import { Decimal, Float64, Int64, makeData } from 'apache-arrow';
import { formatPlainly } from '../values/numbers.js';
import { markPresent, type TypedColumn } from './column.js';
import type { NumberScan } from './number-scan.js';

const BIGINT_DIGITS = 18;
/** DuckDB keeps the product of two narrower decimals in 18 digits, where it may overflow. */
const LEAST_PRECISION = 19;
const MOST_PRECISION = 38;
/** Numbers with more decimals than these came from floating-point arithmetic, if they have no more digits than it gives. */
const MOST_CHOSEN_DECIMALS = 12;
const DOUBLE_DIGITS = 17;
const WORD = 2 ** 32;

/** Whole numbers are BIGINT and others DECIMAL, so that sums are exact. It gives nothing if no type holds them all. */
export function makeNumberColumn(scan: NumberScan, notes: string[]): TypedColumn | undefined {
  let [scale, largest, longest] = [0, 0, 0];
  for (let at = 0; at < scan.cells.length; at++) {
    if (!scan.has(at)) continue;
    const [size, own] = [Math.abs(Number(scan.getDigits(at))), scan.getScale(at)];
    scale = Math.max(scale, own);
    largest = Math.max(largest, own === 0 ? size : size / 10 ** own);
    longest = Math.max(longest, size);
  }
  const precision = BigInt(Math.ceil(Math.min(largest, 1e300))).toString().length + scale;
  const write = (at: number) => formatPlainly(scan.getDigits(at), scan.getScale(at));
  const isPresent = (at: number) => scan.has(at);

  const isFloating = scale > MOST_CHOSEN_DECIMALS && (longest < 10 ** DOUBLE_DIGITS || precision > MOST_PRECISION);
  if (isFloating) {
    const getValue = (at: number) => (scan.has(at) ? Number(scan.cells.getText(at)) || Number(write(at)) : null);
    const toArrow = (from: number, to: number) => {
      const data = Float64Array.from({ length: to - from }, (_, at) => getValue(from + at) ?? 0);
      return makeData({ type: new Float64(), ...markPresent(from, to, isPresent), data });
    };
    return { type: 'DOUBLE', notes, getValue, toArrow };
  }
  if (precision > MOST_PRECISION) return undefined;

  const getValue = (at: number) => {
    if (!scan.has(at)) return null;
    return typeof scan.getDigits(at) === 'number' ? Number(write(at)) : write(at);
  };
  if (scale === 0 && precision <= BIGINT_DIGITS) {
    const toArrow = (from: number, to: number) => {
      const data = new BigInt64Array(writeWords(scan, from, to, 0, 2).buffer);
      return makeData({ type: new Int64(), ...markPresent(from, to, isPresent), data });
    };
    return { type: 'BIGINT', notes, getValue, toArrow };
  }
  const width = Math.min(MOST_PRECISION, Math.max(precision, LEAST_PRECISION));
  const toArrow = (from: number, to: number) => {
    const data = writeWords(scan, from, to, scale, 4);
    return makeData({ type: new Decimal(scale, width), ...markPresent(from, to, isPresent), data });
  };
  return { type: `DECIMAL(${width},${scale})`, notes, getValue, toArrow };
}

/** Each number times ten to the power of `scale`, as so many 32-bit words in two's complement, the lowest first. */
function writeWords(scan: NumberScan, from: number, to: number, scale: number, size: number): Uint32Array {
  const words = new Uint32Array((to - from) * size);
  for (let at = from; at < to; at++) {
    if (!scan.has(at)) continue;
    const [digits, shift] = [scan.getDigits(at), scale - scan.getScale(at)];
    const start = (at - from) * size;
    let rest = Number(digits) * 10 ** shift;
    if (Number.isSafeInteger(rest)) {
      for (let word = 0; word < size; word++, rest = Math.floor(rest / WORD)) words[start + word] = rest;
    } else {
      const whole = BigInt(digits) * 10n ** BigInt(shift);
      for (let word = 0; word < size; word++)
        words[start + word] = Number(BigInt.asUintN(32, whole >> BigInt(32 * word)));
    }
  }
  return words;
}
