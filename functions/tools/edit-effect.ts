import type { WriteAnswer } from '../../common/contract/files.js';
import { counted } from '../../common/counted.js';
import type { EditReport } from '../files/writes.js';
import { countLines, endsLine, lineNumbersAt } from '../text/lines.js';

const NAMED_JOINS = 5;

/** Watches one edit, so that the tool's text can tell what really happened. Pass `onEdit` to the file layer. */
export function watchEdit() {
  let last: EditReport | undefined;
  return {
    onEdit: (report: EditReport) => {
      last = report;
    },
    /** `done` says what was asked for. A repeated call saw no edit, and gets only that. */
    describe: (done: string, { countsLines = true } = {}): string => {
      if (!last) return done;
      if (last.before === last.text) return 'Nothing changed: the file has the same text as before.';
      return [done, describeJoins(last), countsLines && describeLength(last)].filter(Boolean).join(' ');
    },
  };
}

function describeJoins({ text, lineStarts = [] }: EditReport): string | undefined {
  const joins = [...new Set(lineStarts.filter((at) => at > 0 && at < text.length && !endsLine(text, at)))];
  if (joins.length === 0) return undefined;
  const lines = [...new Set(lineNumbersAt(text, joins.slice(0, NAMED_JOINS)))];
  const where = `${lines.length > 1 ? 'lines' : 'line'} ${lines.join(', ')}${joins.length > NAMED_JOINS ? ' and more' : ''}`;
  const what = joins.length === 1 ? 'Two lines were joined' : `Lines were joined in ${joins.length} places`;
  return `${what}, now ${where}, because there was no line end between them.`;
}

function describeLength({ before, text }: EditReport): string | undefined {
  const [was, is] = [countLines(before), countLines(text)];
  if (text === '') return 'The file is now empty.';
  if (was !== is) return `The file now has ${counted(is, 'line')}; it had ${was}.`;
  return endsLine(before) && !endsLine(text) ? 'The last line now has no line end.' : undefined;
}

/** What to add to the text of a write of a whole file. */
export const writtenNote = ({ created }: Pick<WriteAnswer, 'created'>): string =>
  created === false ? ' It replaced the file that was there.' : '';
