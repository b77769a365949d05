import { dirname } from 'node:path';
import { makePdf } from '../../documents/make-pdf.js';
import type { Corpus } from '../corpus.js';
import { makeSales } from '../tables/sales.js';

/** Ends each file that is read, so an answer that holds it is whole. An edit replaces it with itself and more. */
export const MARK = 'The heron has landed';

const MIB = 1024 * 1024;
const AS_ASCII = /[^ -~]|[()\\]/g;

/** The corpus under `src/`, and files of several sizes that are made of its text. */
export async function makeInputs(corpus: Corpus) {
  const text = Buffer.concat([...corpus.values()]).toString();
  const textOf = (length: number) =>
    Buffer.from(`${text.repeat(Math.ceil(length / text.length)).slice(0, length)}\n${MARK}\n`);
  const [small, medium, large, huge] = [textOf(9000), textOf(3 * MIB), textOf(12 * MIB), textOf(48 * MIB)];
  const pageText = (page: number) => text.slice(page * 80, page * 80 + 80).replace(AS_ASCII, ' ');
  const pdf = makePdf([...Array.from({ length: 200 }, (_, page) => [pageText(page)]), [MARK]]);
  const sources = [...corpus].map(([path, body]) => [`src/${path}`, body] as const);
  const named = { 'small.txt': small, 'large.txt': large, 'huge.txt': huge, 'book.pdf': pdf, 'memories/a.txt': small };
  const files: Corpus = new Map([...sources, ...Object.entries(named)]);
  files.set('sales.csv', (await makeSales(50_000, 'csv')).bytes);
  const [lastPath = ''] = sources.at(-1) ?? [];
  return { files, medium, large, huge, lastPath, lastDirectory: dirname(lastPath) };
}

export type Inputs = Awaited<ReturnType<typeof makeInputs>>;
