// A number format can round a value, scale it, drop its sign, replace it or hide it. The text follows the sheet, and
// adds the stored value wherever the sheet alone would mislead.
import { format, getFormatInfo, isValidFormat } from 'numfmt';
import { oneLine } from '../markdown.js';
import { createFormatter, type Formatter, isGeneral, MOST_DAYS_SUMMED, showPlainly } from './number-formats.js';

export interface ShownNumber {
  text: string;
  /** What follows the text, such as `(stored: 1499.49)`. */
  note?: string;
  isDate?: boolean;
}

interface FormatFacts {
  show: Formatter;
  type: string;
  isDate: boolean;
  /** The days after which a clock's format starts again: one, or an hour if it shows only minutes and seconds. */
  period: number;
  /** What it shows for text, with `TEXT` in the place of the cell's own. */
  textTemplate: string;
}

const TEXT = '\uE000';
const HIDDEN = '(hidden)';
/** Sums of decimals miss their result by about this share, which is no rounding that anybody chose. */
const DUST = 1e-9;
const NUMBER = /(?:\d[\d,]*(?:\.\d*)?|\.\d+)(?:E[-+]?\d+)?/gi;

const showDuration = createFormatter('[h]:mm:ss');

/** With the 15 digits that Excel keeps. */
const noteStored = (value: number): string => `(stored: ${Number(value.toPrecision(15))})`;

/** Applies the formats of one sheet. */
export class CellFormats {
  /** Whether a value was shown rounded, with no note of its own. */
  hasRounded = false;
  private readonly facts = new Map<string, FormatFacts>();

  constructor(private readonly from1904: boolean) {}

  showText(text: string, pattern = ''): string {
    const template = pattern === '' ? TEXT : this.learn(pattern).textTemplate;
    if (template === TEXT) return text;
    if (template.includes(TEXT)) return template.replace(TEXT, () => text).replaceAll(TEXT, '');
    return template ? `${template} (stored: ${text})` : `${text} ${HIDDEN}`;
  }

  showNumber(value: number, pattern = ''): ShownNumber {
    if (isGeneral(pattern)) return { text: showPlainly(value) };
    const { show, type, isDate, period } = this.learn(pattern);
    const text = show(value);
    if (text === undefined) return { text: showPlainly(value) };
    if (text === '') return { text: showPlainly(value), note: value === 0 ? undefined : HIDDEN };
    if (isDate) {
      const wraps = Math.abs(value) >= period && Math.abs(value) < MOST_DAYS_SUMMED;
      return {
        text,
        isDate: type !== 'time',
        note: wraps ? `(stored: ${showDuration(value)})` : undefined,
      };
    }
    // Only a colour, which the text cannot show, may tell a negative number from its opposite.
    return this.compareNumber(text, value, type, () => text === show(-value));
  }

  /** For a file that holds a cell's text as well as its value. The text has the separators of its writer's language. */
  checkShownNumber(text: string, value: number): ShownNumber {
    if (text === String(value)) return { text };
    if (text === '') return { text: showPlainly(value), note: value === 0 ? undefined : HIDDEN };
    const type = /\d\/\d+ *$/.test(text) ? 'fraction' : 'number';
    const ungrouped = type === 'fraction' ? text : text.replace(/(?<=\d)[ '’](?=\d{3})/g, '');
    const withPoint = ungrouped.replaceAll('.', '').replaceAll(',', '.');
    const reading = compareSize(ungrouped, Math.abs(value), type) === 'other' ? withPoint : ungrouped;
    const shown = this.compareNumber(reading, value, type, () => !/\p{L}{2}\.?$/u.test(text));
    return { ...shown, text: shown.text === reading ? text : `-${text}` };
  }

  private compareNumber(text: string, value: number, type: string, lacksSign: () => boolean): ShownNumber {
    if (Math.abs(value) < DUST && !/[1-9]/.test(text)) return { text };
    const fit = compareSize(text, Math.abs(value), type);
    if (fit === 'other') return { text, note: noteStored(value) };
    if (fit === 'rounded') this.hasRounded = true;
    if (value > 0 || /^\D*[-−(]|[-−]\D*$/.test(text)) return { text };
    return lacksSign() ? { text: `-${text}` } : { text, note: noteStored(value) };
  }

  private learn(pattern: string): FormatFacts {
    let facts = this.facts.get(pattern);
    if (facts) return facts;
    const isValid = isValidFormat(pattern);
    const { type, isDate } = getFormatInfo(isValid ? pattern : 'General');
    const textTemplate = isValid ? oneLine(format(pattern, TEXT, { throws: false, nbsp: false })) : TEXT;
    const isClock = type === 'time' && !/\[[hms]+\]/i.test(pattern);
    const period = !isClock ? Number.POSITIVE_INFINITY : /h/i.test(pattern) ? 1 : 1 / 24;
    facts = { show: createFormatter(pattern, this.from1904), type, isDate, period, textTemplate };
    this.facts.set(pattern, facts);
    return facts;
  }
}

/** How the number that a reader takes from a text compares with the stored one. A shown zero is never `rounded`. */
function compareSize(text: string, size: number, type: string): 'same' | 'rounded' | 'other' {
  const readings = type === 'fraction' ? [readFraction(text)] : listReadings(text);
  let fit: 'rounded' | 'other' = 'other';
  for (const { number, step } of readings) {
    for (const scale of text.includes('%') ? [100, 1] : [1]) {
      const error = Math.abs(number - size * scale);
      if (error <= Math.min(size * scale * DUST, step / 100) || error <= size * scale * 1e-14) return 'same';
      if (number !== 0 && error <= step * 0.500001) fit = 'rounded';
    }
  }
  return fit;
}

/** `step` is what the last digit counts. */
interface Reading {
  number: number;
  step: number;
}

/** Each number in a text, since a format may add digits of its own. Several may also be one, as in a phone number. */
function listReadings(text: string): Reading[] {
  const numbers: string[] = text.match(NUMBER) ?? [];
  if (numbers.length > 1) numbers.push(numbers.join('').replace(/\.(?=.*\.)/g, ''));
  return numbers.map((written) => {
    const [digits = '', exponent = 0] = written.toUpperCase().split('E');
    const decimals = digits.includes('.') ? digits.length - digits.indexOf('.') - 1 : 0;
    return { number: Number(written.replaceAll(',', '')), step: 10 ** (Number(exponent) - decimals) };
  });
}

function readFraction(text: string): Reading {
  const numbers = (text.replaceAll(',', '').match(/\d+/g) ?? []).map(Number);
  const [numerator = 0, denominator = 1] = text.includes('/') ? numbers.splice(-2) : [];
  return { number: (numbers[0] ?? 0) + numerator / denominator, step: 1 / denominator };
}
