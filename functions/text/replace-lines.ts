import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { checkText } from '../../common/validate.js';
import { adaptLineEnds, countLines, type Edited, endsLine, linesNumbered, usualLineEnd } from './lines.js';
import { LEAVE_NUMBERS_OUT, withoutLineNumbers } from './pasted-numbers.js';

export interface LineEdit {
  lineNumber: number;
  /** Literal, with its own line end. Empty deletes the line. */
  newLine: string;
  /** What the line must hold now; its line end is not compared. */
  expectedLine?: string;
}

export function checkLineEdits(edits: LineEdit[]): void {
  if (edits.length === 0) throw new AfsError('invalid_request', 'There are no edits. Give at least one.');
  const seen = new Set<number>();
  for (const { lineNumber, newLine } of edits) {
    checkText(newLine, `new text for line ${lineNumber}`);
    if (seen.has(lineNumber)) throw new AfsError('invalid_request', `Line ${lineNumber} has two edits. Give it one.`);
    seen.add(lineNumber);
  }
}

/**
 * Makes all the edits or none. Every number refers to the text as it was before any of them. The numbers that follow
 * the last line's add lines at the end.
 */
export function replaceLines(text: string, edits: LineEdit[]): Edited {
  const pending = new Map(edits.map((edit) => [edit.lineNumber, edit]));
  const lineStarts: number[] = [];
  let result = '';
  let done = 0;
  const put = (edit: LineEdit, actual: string) => {
    checkExpected(edit, actual);
    result += edit.newLine;
    lineStarts.push(result.length);
    pending.delete(edit.lineNumber);
  };
  for (const { number, start, end, next } of linesNumbered(text, [...pending.keys()])) {
    result += text.slice(done, start);
    put(pending.get(number) as LineEdit, text.slice(start, end));
    done = next;
  }
  result += text.slice(done);
  const total = countLines(text);
  for (let edit = pending.get(total + 1); edit?.newLine; edit = pending.get(edit.lineNumber + 1)) {
    // The file's last line had no line end, so it gets one before lines are added after it.
    if (edit.lineNumber === total + 1 && result !== '' && !endsLine(text) && !endsLine(result)) {
      result += usualLineEnd(text);
      if (done === text.length) lineStarts.pop();
    }
    put(edit, '');
  }
  for (const number of pending.keys()) throw noLineError(number, total, total + 1);
  return { text: result, lineStarts };
}

function checkExpected({ lineNumber, expectedLine }: LineEdit, actual: string): void {
  const expected = expectedLine?.replace(/(\r\n|\n|\r)$/, '') ?? actual;
  if (expected === actual) return;
  const advice = withoutLineNumbers(expected) === actual ? LEAVE_NUMBERS_OUT : 'Read the lines again.';
  throw new AfsError(
    'no_match',
    `Line ${lineNumber} is ${quote(actual)}, not what was expected, so nothing was changed. ${advice}`,
  );
}

const noLineError = (number: number, total: number, appending: number): AfsError =>
  new AfsError(
    'invalid_request',
    `There is no line ${number}: the file has ${total}. Nothing was changed. To add text at the end, give line ${appending}.`,
  );

/** Puts whole lines after line `afterLine` (0 for the top), with the file's own line ends. */
export function insertLines(text: string, afterLine: number, inserted: string): string {
  const total = countLines(text);
  // Many editors show an empty line after the last line end, so that number also means the end.
  if (afterLine > total + 1) throw noLineError(afterLine, total, total);
  const lineEnd = usualLineEnd(text);
  const lines = adaptLineEnds(endsLine(inserted) ? inserted : `${inserted}\n`, () => lineEnd);
  for (const { start } of linesNumbered(text, [afterLine + 1])) return text.slice(0, start) + lines + text.slice(start);
  return text + (text === '' || endsLine(text) ? '' : lineEnd) + lines;
}
