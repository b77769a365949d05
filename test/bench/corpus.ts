import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isNameable } from '../../common/paths.js';
import { SEED, seededRandom } from '../support/random.js';

export type Corpus = Map<string, Buffer>;

/** Kinds of file that every rival takes for text. */
const SOURCE = /\.(go|py|js|ts|rs|java|c|h|md)$/;
const LARGEST_FILE = 100_000;

/** The first `count` source files of a folder, by name. */
export function corpusFrom(folder: string, count: number): Corpus {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll('\\', '/'))
    .filter((path) => SOURCE.test(path) && isNameable(path) && !/(^|\/)\./.test(path))
    .sort();
  const corpus: Corpus = new Map();
  for (const path of paths) {
    if (corpus.size === count) break;
    const body = readFileSync(join(folder, path));
    if (body.length < LARGEST_FILE && isUtf8(body) && !body.includes(0)) corpus.set(path, body);
  }
  return corpus;
}

/** Made-up source of about 9 KB a file, the same on every machine. */
export function seededCorpus(count: number): Corpus {
  const random = seededRandom(SEED);
  const below = (limit: number) => Math.floor(random() * limit);
  const syllables = 'ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo zu ar en il or ust'.split(' ');
  const words = Array.from({ length: 20_000 }, () =>
    Array.from({ length: 2 + below(3) }, () => syllables[below(syllables.length)]).join(''),
  );
  const word = () => words[Math.floor(random() ** 6 * words.length)];
  const line = () =>
    below(20_000) === 0 ? `\t// deadlock in ${word()}` : `\t${word()} := ${word()}.${word()}(${word()}, ${below(100)})`;
  const file = (at: number): [string, Buffer] => [
    `module${Math.floor(at / 200)}/part${Math.floor(at / 20) % 10}/${word()}${at}.go`,
    Buffer.from(`${Array.from({ length: 10 + below(420) }, line).join('\n')}\n`),
  ];
  return new Map(Array.from({ length: count }, (_, at) => file(at)));
}

export function tenCopiesOf(corpus: Corpus): Corpus {
  const copies = Array.from({ length: 10 }, (_, copy) =>
    [...corpus].map(([path, body]) => [`copy${copy}/${path}`, body] as const),
  );
  return new Map(copies.flat());
}

export const bytesIn = (corpus: Corpus): number => [...corpus.values()].reduce((sum, body) => sum + body.length, 0);

/** `path:line` for each line that a search must find. */
export function expectedLines(corpus: Corpus, regex: RegExp): string[] {
  return [...corpus].flatMap(([path, body]) =>
    body
      .toString()
      .split(/\r\n|\n|\r/)
      .flatMap((line, at) => (regex.test(line) ? `${path}:${at + 1}` : [])),
  );
}
