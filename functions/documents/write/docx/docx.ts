import { Document, Footer, Packer, Paragraph, SimpleField } from 'docx';
import { AfsError } from '../../../../common/errors.js';
import type { ShownImage } from '../../image.js';
import { formatCount, WRITING_LIMITS } from '../limits.js';
import { type Block, flattenBlocks, type MarkdownDocument, type TableBlock } from '../markdown/blocks.js';
import { joinSpans } from '../markdown/spans.js';
import type { Notes } from '../notes.js';
import { escapeXml, XML_DECLARATION } from '../xml-text.js';
import { clearZipTimes } from '../zip-times.js';
import { writeBlocks } from './body.js';
import type { DocxContext } from './context.js';
import { nameHeadings } from './links.js';
import { Numberings } from './numbering.js';
import { A4, getTextArea, MARGIN } from './page.js';
import { replaceForbidden } from './runs.js';
import { writeStyles } from './styles.js';
import { fitsWidth } from './tables.js';

/** The library's own properties hold the time, and name an author "Un-named". */
const writeProperties = (title: string): string =>
  `${XML_DECLARATION}<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>${escapeXml(title)}</dc:title></cp:coreProperties>`;

function checkCellCount(tables: TableBlock[]): void {
  const cells = tables.reduce((total, { rows, align }) => total + rows.length * align.length, 0);
  if (cells <= WRITING_LIMITS.cells.docx) return;
  const limit = formatCount(WRITING_LIMITS.cells.docx);
  const cause = `The tables have ${formatCount(cells)} cells, and a Word document may have ${limit}`;
  throw new AfsError('too_large', `${cause}. Make an .xlsx or .csv file instead.`);
}

/** Puts text before blocks, within the first of them if that is a paragraph. */
const prefixBlocks = (text: string, [first, ...rest]: Block[]): Block[] =>
  first?.kind === 'paragraph'
    ? [{ kind: 'paragraph', spans: [{ text }, ...first.spans] }, ...rest]
    : [{ kind: 'paragraph', spans: [{ text }] }, ...(first ? [first] : []), ...rest];

/** `source` is the text that the document was read from. */
export async function writeDocx(
  { blocks, footnotes }: Omit<MarkdownDocument, 'images'>,
  source: string,
  images: Map<string, ShownImage>,
  notes: Notes,
): Promise<Uint8Array> {
  const all = flattenBlocks([...blocks, ...[...footnotes.values()].flat()]);
  const tables = all.filter((block) => block.kind === 'table');
  checkCellCount(tables);
  const isLandscape = !tables.every((table) => fitsWidth(table, getTextArea(false).width));
  const place = { area: getTextArea(isLandscape), indent: 0, level: 0 };

  /** The label of each footnote mark, in their order. A note that is cited twice is shown twice. */
  const cited: string[] = [];
  let lastId = 0;
  const context: DocxContext = {
    notes,
    images,
    ...nameHeadings(blocks),
    numberings: new Numberings(),
    addFootnote: (label) => (footnotes.has(label) ? cited.push(label) : undefined),
    nextId: () => ++lastId,
  };
  const body = writeBlocks(blocks, place, context);
  // Word has no footnotes within footnotes.
  const unmarked = { ...context, addFootnote: () => undefined };
  const writeFootnote = (label: string) =>
    writeBlocks(prefixBlocks(' ', footnotes.get(label) ?? []), { ...place, style: 'FootnoteText' }, unmarked);
  const written = cited.map((label, at) => [at + 1, { children: writeFootnote(label) }]);
  const citedLabels = new Set(cited);
  const uncited = [...footnotes].flatMap(([label, text]) => {
    if (citedLabels.has(label)) return [];
    notes.add('The text does not cite these footnotes, so they stand at its end', `[^${label}]`);
    return writeBlocks(prefixBlocks(`[^${label}]: `, text), place, unmarked);
  });

  const document = new Document({
    footnotes: Object.fromEntries(written),
    sections: [
      {
        properties: {
          page: {
            size: { ...A4, orientation: isLandscape ? 'landscape' : 'portrait' },
            margin: { top: MARGIN, right: MARGIN, bottom: MARGIN, left: MARGIN },
          },
        },
        footers: {
          default: new Footer({
            children: [new Paragraph({ style: 'Footer', children: [new SimpleField('PAGE', '1')] })],
          }),
        },
        children: [...body, ...uncited],
      },
    ],
  });
  const title = joinSpans(all.find((block) => block.kind === 'heading')?.spans ?? []).slice(0, 255);
  const ownParts = [
    { path: 'word/styles.xml', data: writeStyles(source) },
    { path: 'word/numbering.xml', data: context.numberings.toXml() },
    { path: 'docProps/core.xml', data: writeProperties(replaceForbidden(title.toWellFormed(), notes)) },
  ];
  return clearZipTimes(await Packer.toBuffer(document, false, ownParts));
}
