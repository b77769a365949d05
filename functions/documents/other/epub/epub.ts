// An EPUB book is a ZIP of web pages, with a list that puts them in order.
import { posix } from 'node:path';
import { unescape as unescapePercents } from 'node:querystring';
import { type Markdown, textCounter } from '../../markdown.js';
import { OfficePackage } from '../../office/package.js';
import { attribute } from '../../office/xml.js';
import { loadParser } from '../anydoc.js';
import { BlockWriter } from '../block-writer.js';
import { Cues } from '../cues.js';
import { protectedByDrm } from '../refusals.js';
import { makeStoredZip } from '../stored-zip.js';
import { Chapter } from './chapter.js';
import { type Rules, readRules } from './style-sheet.js';

const ENCRYPTION = 'META-INF/encryption.xml';
/** The library is given a chapter at a time, so that a long book takes no more memory than its longest chapter. */
const BOOK_OF_ONE_CHAPTER = {
  'META-INF/container.xml': '<container><rootfile full-path="book.opf"/></container>',
  'book.opf': '<package><item id="it" href="chapter.xhtml"/><itemref idref="it"/></package>',
};

/** The path of the part that an address in another part refers to. */
const resolve = (from: string, address = ''): string =>
  posix.resolve('/', posix.dirname(from), unescapePercents(address.replace(/#.*/s, ''))).slice(1);

/** Says whether the book has pictures. */
export async function writeEpub(bytes: Buffer, out: Markdown): Promise<boolean> {
  const file = await OfficePackage.open(bytes);
  const { pages, styleSheets } = await readContents(file);
  const sheets = new Map<string, Rules>();
  const count = textCounter();
  for (const path of styleSheets.filter((it) => file.has(it))) {
    let css = '';
    // The words that matter here are ASCII, whatever a comment is written in.
    for await (const chunk of file.stream(path)) css += chunk.toString('latin1');
    count(css);
    sheets.set(path, readRules(css.replace(/^\xef\xbb\xbf/, '')));
  }
  const parse = await loadParser();
  let hasPictures = pages.some(({ isPicture }) => isPicture);
  for (const { path } of pages.filter(({ isPicture }) => !isPicture)) {
    const cues = new Cues();
    const chapter = new Chapter(cues, (address) => sheets.get(resolve(path, address)));
    for await (const text of file.streamText(path)) chapter.parser.write(text);
    const book = makeStoredZip({ ...BOOK_OF_ONE_CHAPTER, 'chapter.xhtml': chapter.finish() });
    new BlockWriter(cues, out).write(parse(book, 'epub').blocks);
    hasPictures ||= chapter.hasPictures;
  }
  return hasPictures;
}

async function readContents(file: OfficePackage) {
  const [root] = await file.elements(['META-INF/container.xml'], 'rootfile');
  const listing = attribute(root, 'full-path') ?? '';
  const elements = await file.elements([listing], 'item', 'itemref');
  const items = new Map(
    elements
      .filter(({ name }) => name === 'item')
      .map(({ attributes }) => [
        attributes.id,
        { path: resolve(listing, attributes.href), type: attributes['media-type'] },
      ]),
  );
  const pages = [
    ...new Set(elements.flatMap(({ attributes }) => (attributes.idref && items.get(attributes.idref)) || [])),
  ];
  if (pages.length === 0) throw new Error('The book has no pages.');
  // Books without DRM list their scrambled fonts here.
  const encrypted = await file.elements(file.has(ENCRYPTION) ? [ENCRYPTION] : [], 'CipherReference');
  const locked = new Set(encrypted.map(({ attributes }) => resolve('', attributes.URI)));
  if (pages.some(({ path }) => locked.has(path))) throw protectedByDrm();
  return {
    pages: pages.map(({ path, type = '' }) => ({ path, isPicture: /^image\/(?!svg)/.test(type) })),
    styleSheets: [...items.values()].filter(({ type }) => type === 'text/css').map(({ path }) => path),
  };
}
