import { strFromU8, unzipSync } from 'fflate';
import { SaxesParser } from 'saxes';
import { documentText } from '../../functions/documents/convert.js';
import { type DocumentFormat, writeDocument } from '../../functions/documents/write/write-document.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

export const TOOL = 'file_access_create_document';

/** The XML parts of an Office file, by their names. It throws if one is not well-formed. */
export function readParts(bytes: Uint8Array): Record<string, string> {
  const parts = Object.entries(unzipSync(bytes)).filter(([name]) => /\.(xml|rels)$/.test(name));
  for (const [, part] of parts) new SaxesParser({ xmlns: true }).write(strFromU8(part)).close();
  return Object.fromEntries(parts.map(([name, part]) => [name, strFromU8(part)]));
}

/** Makes a file in this thread, from Markdown or from a query's rows, and reads it back. */
export async function make(format: DocumentFormat, content: string | object) {
  const isMarkdown = typeof content === 'string';
  const made = await writeDocument({
    bytes: Buffer.from(isMarkdown ? content : JSON.stringify(content)),
    source: isMarkdown ? 'markdown' : 'query',
    name: `a.${format}`,
    format,
    images: new Map(),
  });
  const isCsv = format === 'csv';
  const text = isCsv ? Buffer.from(made.bytes).toString() : await documentText(made.bytes, `a.${format}`);
  return { ...made, text, notes: made.notes.join('\n'), parts: isCsv ? {} : readParts(made.bytes) };
}

export const toTable = (...rows: string[][]): string =>
  [rows[0], rows[0].map(() => '---'), ...rows.slice(1)].map((row) => `| ${row.join(' | ')} |\n`).join('');

export async function openTenant(files: Record<string, string | Uint8Array> = {}, settings?: object) {
  const { admin } = await openService();
  const api = await admin.tenant('t', settings);
  for (const [path, content] of Object.entries(files)) await api.write(path, content);
  return { admin, api };
}

export const create = async (api: Api, args: object, headers?: Record<string, string>) =>
  (await api.tool(TOOL, args, headers)).json;
