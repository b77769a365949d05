import { expect } from 'vitest';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

type Content = string | Uint8Array;

let opening: Promise<Api> | undefined;
let count = 0;

/** Stores the files in a directory of their own, and calls the query tool on the table `t`. */
export async function ask(files: Content | Record<string, Content>, sql?: string, table: Record<string, unknown> = {}) {
  opening ??= openService().then(({ admin }) => admin.tenant('acme'));
  const api = await opening;
  const directory = `case-${++count}`;
  const named =
    typeof files === 'string' ? { 't.csv': files } : files instanceof Uint8Array ? { 't.xlsx': files } : files;
  for (const [name, content] of Object.entries(named)) await api.write(`${directory}/${name}`, content);
  const fileName = `${directory}/${table.fileName ?? Object.keys(named)[0]}`;
  const { json } = await api.tool('file_access_query', { tables: [{ name: 't', ...table, fileName }], sql });
  const found = json.result?.tables[0];
  return {
    ok: json.ok as boolean,
    text: json.text as string,
    rows: json.result?.rows,
    notes: found?.notes.join('\n') as string,
    columns: found?.columns.map(({ name, type }: Record<string, string>) => `${name} ${type}`) as string[],
  };
}

export async function readRows(...args: Parameters<typeof ask>) {
  const answer = await ask(args[0], args[1] ?? 'SELECT * FROM t', args[2]);
  expect(answer.ok, answer.text).toBe(true);
  return answer.rows;
}

export async function readRefusal(...args: Parameters<typeof ask>) {
  const answer = await ask(...args);
  expect(answer.ok, answer.text).toBe(false);
  return answer.text;
}

export const lines = (...rows: string[]) => `${rows.join('\n')}\n`;
