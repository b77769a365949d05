import { comment, heading, labelled, type Markdown, oneLine } from '../markdown.js';
import { description, graphicParts, paragraphText, shapeText, writeGraphics } from './drawings.js';
import type { OfficePackage, Relationships } from './package.js';
import { attribute, child, descendants, isTrue, prefixedAttribute, type XmlElement } from './xml.js';

export async function writePptx(file: OfficePackage, main: string, out: Markdown): Promise<void> {
  const relationships = await file.relationships(main);
  const people = await file.elements(relationships.parts('commentAuthors', 'authors'), 'cmAuthor', 'author');
  const authors = new Map(people.map((it) => [attribute(it, 'id'), attribute(it, 'name')]));
  // Sections have lists of the same name further on.
  const [slideList] = await file.elements([main], 'sldIdLst');
  const fixedTextSeen = new Set<string>();
  for (const [index, entry] of descendants(slideList, 'sldId').entries()) {
    const path = relationships.part(prefixedAttribute(entry, 'id'));
    if (!path) throw new Error(`Slide ${index + 1} is missing.`);
    out.mark(`slide ${index + 1}`);
    const related = await file.relationships(path);
    for (const slide of await file.elements([path], 'sld')) await writeSlide(file, slide, related, out);
    await writeFixedText(file, related.parts('slideLayout'), fixedTextSeen, out);
    for (const shape of await file.elements(related.parts('notesSlide'), 'sp')) {
      if (placeholderType(shape) !== 'sldNum') out.add(labelled('> Notes', shapeText(shape)));
    }
    for (const thread of await file.elements(related.parts('comments'), 'cm')) {
      for (const it of [thread, ...descendants(thread, 'reply')]) {
        const text = child(it, 'text')?.text ?? shapeText(child(it, 'txBody'));
        out.add(comment(text, authors.get(attribute(it, 'authorId'))));
      }
    }
  }
}

/** `undefined` for a shape that is not a placeholder. */
function placeholderType(shape: XmlElement): string | undefined {
  const placeholder = child(shape, 'nvSpPr', 'nvPr', 'ph');
  return placeholder && (attribute(placeholder, 'type') ?? 'body');
}

const isTitle = (shape: XmlElement): boolean => /^(title|ctrTitle)$/.test(placeholderType(shape) ?? '');

async function writeSlide(file: OfficePackage, slide: XmlElement, related: Relationships, out: Markdown) {
  const show = attribute(slide, 'show');
  if (show && !isTrue(show)) out.add('(This slide is hidden.)');
  const shapes = descendants(slide, 'sp', 'pic', 'graphicFrame');
  for (const shape of shapes.toSorted((a, b) => Number(isTitle(b)) - Number(isTitle(a)))) {
    if (placeholderType(shape) === 'sldNum') continue;
    if (!isTitle(shape)) writeParagraphs(shape, out);
    else if (oneLine(shapeText(shape))) out.add(heading(1, shapeText(shape)));
    out.add(description(descendants(shape, 'cNvPr')[0]));
    out.addTable(descendants(shape, 'tr').map((row) => descendants(row, 'tc').map(shapeText)));
    await writeGraphics(file, graphicParts(shape, related), out);
    const links = descendants(shape, 'hlinkClick').map((it) => related.link(prefixedAttribute(it, 'id')));
    for (const link of new Set(links)) out.add(labelled('Link', link ?? ''));
  }
}

function writeParagraphs(shape: XmlElement, out: Markdown): void {
  const counts: number[] = [];
  for (const paragraph of descendants(child(shape, 'txBody'), 'p')) {
    const text = paragraphText(paragraph);
    if (!oneLine(text)) continue;
    const properties = child(paragraph, 'pPr');
    const level = Math.max(0, Math.min(8, Math.trunc(Number(attribute(properties, 'lvl'))) || 0));
    const numbering = child(properties, 'buAutoNum');
    const number = (counts[level] || Number(attribute(numbering, 'startAt') ?? 1) - 1) + 1;
    counts.length = level;
    if (numbering) counts[level] = number;
    // A body placeholder inherits its bullets from the master.
    const hasBullet =
      child(properties, 'buChar') || (placeholderType(shape) === 'body' && !child(properties, 'buNone'));
    const marker = numbering ? `${number}.` : hasBullet && '-';
    out.add(marker ? `${'  '.repeat(level)}${marker} ${oneLine(text)}` : text);
  }
}

/** Text typed onto a layout or a master shows on every slide that uses it. It is given once, with the first. */
async function writeFixedText(file: OfficePackage, parts: string[], seen: Set<string>, out: Markdown): Promise<void> {
  for (const part of parts) {
    if (seen.has(part)) continue;
    seen.add(part);
    for (const shape of await file.elements([part], 'sp')) if (!placeholderType(shape)) out.add(shapeText(shape));
    await writeFixedText(file, (await file.relationships(part)).parts('slideMaster'), seen, out);
  }
}
