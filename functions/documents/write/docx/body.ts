import {
  BookmarkEnd,
  BookmarkStart,
  BuilderElement,
  createIndent,
  createSpacing,
  type IParagraphOptions,
  NumberProperties,
  OnOffElement,
  Paragraph,
  ParagraphProperties,
  type Table,
} from 'docx';
import type { Block, ListBlock } from '../markdown/blocks.js';
import { joinSpans, type Span } from '../markdown/spans.js';
import { isRightToLeft } from '../scripts.js';
import type { DocxContext } from './context.js';
import { BULLETS_ID, DEEPEST_LEVEL } from './numbering.js';
import { type Area, INDENT } from './page.js';
import { writeRuns, writeText } from './runs.js';
import { writeTable } from './tables.js';

/** Where a block stands. */
interface Place {
  area: Area;
  indent: number;
  /** How many lists are around it. */
  level: number;
  /** The style of a quote or a footnote, which every paragraph in it takes. */
  style?: string;
  /** A later item of a list around it follows. */
  isMidList?: boolean;
}

type Part = Paragraph | Table;

const PARAGRAPH_GAP = 140;
/** An image leaves this much of a page for a heading and a caption. */
const BESIDE_IMAGE = 1500;
/** The frame of a code block lies outside its text. */
const CODE_FRAME = 100;

/** However deep the nesting goes, half of the line is left for text. */
const setIn = ({ area, indent }: Place, more: number) => Math.min(indent + more, Math.floor(area.width / 2));

const getRoom = ({ area, indent }: Place): Area => ({ width: area.width - indent, height: area.height - BESIDE_IMAGE });

function writeParagraph(spans: Span[], place: Place, options: IParagraphOptions, context: DocxContext): Paragraph {
  const { indent, style } = place;
  return new Paragraph({
    style,
    indent: indent > 0 ? { left: indent } : undefined,
    bidirectional: isRightToLeft(joinSpans(spans)) || undefined,
    children: writeRuns(spans, getRoom(place), context),
    ...options,
  });
}

function writeList({ items, isLoose, delimiter }: ListBlock, place: Place, context: DocxContext): Part[] {
  const level = Math.min(place.level, DEEPEST_LEVEL);
  const digits = String(items.at(-1)?.number ?? 0).length;
  const hanging = INDENT + Math.max(0, digits - 2) * 120;
  const inner = { ...place, indent: setIn(place, hanging), level: place.level + 1 };
  let numbering = BULLETS_ID;
  return items.flatMap(({ number, isChecked, blocks }, at) => {
    if (number !== undefined && number - 1 !== items[at - 1]?.number)
      numbering = context.numberings.startCounting(number, level, delimiter);
    const [first, ...others] = blocks;
    const [spans, rest] = first?.kind === 'paragraph' ? [first.spans, others] : [[], blocks];
    // A task's box takes the place of a bullet, but not of a number.
    const isBoxOnly = isChecked !== undefined && number === undefined;
    const box = isChecked === undefined ? [] : [{ text: (isChecked ? '☒' : '☐') + (isBoxOnly ? '\t' : ' ') }];
    const isMidList = place.isMidList || at < items.length - 1;
    const endsList = !isMidList && rest.length === 0;
    const before = isLoose && at > 0 ? PARAGRAPH_GAP : undefined;
    const after = endsList || rest.some(({ kind }) => kind !== 'list') ? PARAGRAPH_GAP : undefined;

    const style = place.style ?? (isBoxOnly ? 'ListParagraph' : number === undefined ? 'ListBullet' : 'ListNumber');
    const properties = new ParagraphProperties({ style });
    // Word takes these only in this order.
    if (!isBoxOnly) properties.push(new NumberProperties(numbering, level));
    if (isRightToLeft(joinSpans(spans))) properties.push(new OnOffElement('w:bidi'));
    if (before || after) properties.push(createSpacing({ before, after }));
    properties.push(createIndent({ left: inner.indent, hanging }));
    const children = [properties, ...writeRuns([...box, ...spans], getRoom(inner), context)];
    return [
      new BuilderElement({ name: 'w:p', children }) as Part,
      ...writeBlocks(rest, { ...inner, isMidList }, context),
    ];
  });
}

/** An image that stands alone is centred, and its title is its caption. */
function writeFigure(span: Span, place: Place, context: DocxContext): Paragraph[] {
  const text = span.image?.title;
  const figure = writeParagraph([span], place, { alignment: 'center', keepNext: text ? true : undefined }, context);
  return text ? [figure, writeParagraph([{ text }], place, { style: 'Caption' }, context)] : [figure];
}

function writeBlock(block: Block, place: Place, context: DocxContext): Part | Part[] {
  switch (block.kind) {
    case 'paragraph': {
      const [only, second] = block.spans;
      const isFigure = only?.image && !second && context.images.has(only.image.href);
      return isFigure ? writeFigure(only, place, context) : writeParagraph(block.spans, place, {}, context);
    }
    case 'heading': {
      const heading = writeParagraph(block.spans, place, { style: `Heading${block.depth}` }, context);
      const [name, id] = [context.bookmarks.get(block), context.nextId()];
      if (name) heading.addChildElement(new BookmarkStart(name, id)).addChildElement(new BookmarkEnd(id));
      return heading;
    }
    case 'code': {
      const indent = { left: place.indent + CODE_FRAME, right: CODE_FRAME };
      return new Paragraph({ style: 'SourceCode', indent, children: writeText(block.text, {}, context.notes) });
    }
    case 'quote':
      return writeBlocks(block.blocks, { ...place, indent: setIn(place, INDENT), style: 'Quote' }, context);
    case 'rule':
      return writeParagraph([], place, { style: 'HorizontalRule' }, context);
    case 'list':
      return writeList(block, place, context);
    case 'table':
      // A table has no space of its own below it, and Word joins two that touch.
      return [writeTable(block, place.area, place.indent, context), new Paragraph({ style: 'TableGap' })];
  }
}

export const writeBlocks = (blocks: Block[], place: Place, context: DocxContext): Part[] =>
  blocks.flatMap((block) => writeBlock(block, place, context));
