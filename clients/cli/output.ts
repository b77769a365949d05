import { styleText } from 'node:util';
import type { Progress } from '../../common/errors.js';
import { escapeInvisible } from '../../common/quote.js';

export type Style = 'dim' | 'bold' | 'red' | 'green' | 'yellow' | 'blue' | 'cyan' | 'magenta';

/** How the user starts this command, for lines that are meant to be pasted. A clone has no `afs` on its PATH. */
export const AFS = ['afs', 'chat'].includes(process.env.npm_lifecycle_event ?? '') ? 'npm run afs --' : 'afs';

const DIFF_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };

/** Keeps line ends and tabs, and shows every other control character, so that no text can steer the terminal. */
export const printable = (text: string): string => text.replaceAll('\r\n', '\n').replace(/[^\n\t]+/g, escapeInvisible);

/** Makes text printable, and colours it on a terminal, unless `NO_COLOR` is set. */
export function paint(text: string, style?: Style, stream: NodeJS.WriteStream = process.stdout): string {
  const coloured = style && stream.isTTY && stream.hasColors();
  return coloured ? styleText(style, printable(text), { validateStream: false }) : printable(text);
}

export const diffLines = (diff: string): string[] => (diff ? diff.replace(/\r?\n$/, '').split(/\r?\n/) : []);

export const diffStyle = (line: string): Style | undefined => DIFF_STYLES[line.charAt(0)];

/** A line of the answer. Whatever in it came from outside must have been through `paint`. */
export const print = (line: string): void => void process.stdout.write(`${line}\n`);

export const printJson = (value: unknown): void => print(escapeInvisible(JSON.stringify(value)));

/** A line for the person, kept out of pipes. */
export const note = (text: string, style?: Style): void =>
  void process.stderr.write(`${paint(text, style, process.stderr)}\n`);

/** Tells a person at a terminal how far work on many files has come. */
export function onProgress({ done, total }: Progress): void {
  if (process.stderr.isTTY) note(`${Math.floor((100 * done) / total)}% done.`, 'dim');
}

/** In the local time zone, to the second. */
export const localTime = (iso?: string): string => (iso ? new Date(iso).toLocaleString('sv-SE') : '');

/** Aligned columns. The heading is for a terminal only, so that a pipe gets nothing but rows. */
export function table(heading: string[], rows: string[][]): string[] {
  const headed = Boolean(process.stdout.isTTY) && rows.length > 0;
  const cells = (headed ? [heading, ...rows] : rows).map((row) => row.map(escapeInvisible));
  const widths = heading.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const pad = (cell: string, column: number) =>
    heading[column] === 'SIZE' ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return cells.map((row, index) => paint(row.map(pad).join('  ').trimEnd(), headed && index === 0 ? 'dim' : undefined));
}

/** One `name=value` line for each field. */
export const fieldLines = (fields: object): string[] =>
  Object.entries(fields).map(([name, value]) =>
    paint(`${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`),
  );
