import type { QueryRequest, QueryResult } from '../../../common/contract/tables.js';
import { counted } from '../../../common/counted.js';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { escapeInvisible } from '../../../common/quote.js';
import { takeResult } from '../../typescript/tool-result.js';
import { type AfsCommand, changeSetOption, examples, type Invocation, notEmpty, repeated } from '../invocation.js';
import { note, paint } from '../output.js';
import { parseQuery, type QueryFlags, TABLE_FLAGS, withFlags } from '../query-arguments.js';
import { formatRows } from '../query-table.js';

type Flags = QueryFlags & { out?: string; force?: boolean };

function showNotes(run: Invocation, notes: string[]): void {
  if (!run.options.json) for (const text of notes) note(escapeInvisible(withFlags(text)), 'dim');
}

const listNotes = ({ tables }: QueryResult): string[] =>
  tables.flatMap(({ name, notes }) => notes.map((text) => `${name}: ${text}`));

/** Only the tool's text has the first rows of every table. */
async function describe(run: Invocation, request: QueryRequest) {
  const answer = await run.client().tools.call('file_access_query', request);
  const result = takeResult<QueryResult>(answer);
  const isNote = (line: string) => result.tables.some(({ name }) => line.startsWith(`[${name}: `));
  run.show(
    result,
    answer.text.split('\n').map((line) => paint(isNote(line) ? withFlags(line) : line)),
  );
}

async function select(run: Invocation, request: QueryRequest) {
  const result = await run.client().query(request);
  run.show(result, formatRows(result));
  showNotes(run, listNotes(result));
  const [shown, all] = [result.rows.length, result.rowCount].map((count) => count.toLocaleString('en-US'));
  if (result.rows.length < result.rowCount)
    note(`These are only the first ${shown} of ${all} rows. To store them all, add --out result.csv.`, 'yellow');
}

async function store(run: Invocation, { tables, sql }: QueryRequest, fileName: string, overwrite?: boolean) {
  if (sql === undefined)
    throw new AfsError('invalid_request', '--out stores the rows of a query, so give the SQL too.');
  const answer = await run.client().createDocument({ fileName, sql, tables, overwrite });
  const rows = answer.tables?.[0] ? ` (${counted(answer.tables[0].rowCount, 'row')})` : '';
  run.show({ ...answer, changeSet: run.changeSet }, [
    paint(`Saved ${answer.path}${rows}. To take it back: ${run.undoCommand()}`),
  ]);
  showNotes(run, answer.notes);
}

async function query(run: Invocation, words: string[], flags: Flags) {
  const request = parseQuery(words, flags);
  try {
    if (flags.out !== undefined) await store(run, request, flags.out, flags.force);
    else await (request.sql === undefined ? describe : select)(run, request);
  } catch (error) {
    if (!isAfsError(error)) throw error;
    const advice = error.code === 'not_found' ? ' To query a file of this machine, first save it with afs put.' : '';
    throw new AfsError(error.code, withFlags(error.message) + advice);
  }
}

export function addQueryCommand(program: AfsCommand): void {
  const command = program
    .command('query')
    .description('run SQL over stored CSV files and workbooks, or describe their tables')
    .usage('[options] <file...> [sql]')
    .argument('<file...>', 'a path or a glob, or name=path; the table of sales.csv is sales. The SQL comes last')
    .option('--sql <text>', 'the SQL, so that every argument is a file');
  for (const [flag, value, help] of Object.values(TABLE_FLAGS)) command.option(`${flag} <${value}>`, help, repeated);
  command
    .option('-o, --out <path>', 'store all the rows in the service, as .xlsx, .csv or .docx', notEmpty)
    .option('-f, --force', 'let --out replace a file')
    .addOption(changeSetOption())
    .addHelpText('after', '\nAn option of a table holds for all of them, or with name= before its value for one.')
    .addHelpText(
      'after',
      examples(
        'afs query sales.csv',
        "afs query sales.csv 'select region, sum(amount) from sales group by 1' --out report.xlsx",
        "afs query s='exports/*.csv' t=plan.xlsx --sheet t=Targets 'select * from s join t using (region)'",
      ),
    )
    .runs(query);
}
