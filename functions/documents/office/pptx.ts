import { heading, labelled, type Markdown, nameComment, oneLine, remark } from '../markdown.js';
import { shapeText } from './drawing-text.js';
import { captureText, describeObject, description, graphicParts, writeGraphics } from './drawings.js';
import { writeTable } from './merged-cells.js';
import type { OfficePackage, Relationships } from './package.js';
import { findUnseenText, listWords, readPalette } from './pptx-colors.js';
import { listConnections } from './pptx-connectors.js';
import { findGrids } from './pptx-grids.js';
import { createTemplateReader, listInheritedStyles, readPlaceholderType, type Template } from './pptx-layouts.js';
import { listShapes, readBox } from './pptx-positions.js';
import { readList, readTable } from './pptx-text.js';
import type { Box } from './shape-order.js';
import { attribute, child, descendants, isTrue, prefixedAttribute, type XmlElement } from './xml.js';

/** What the shapes of one slide need. */
interface Slide {
  file: OfficePackage;
  related: Relationships;
  layout: Template | undefined;
  area: Box | undefined;
  /** The presentation's own list style, which holds where no other says otherwise. */
  usualStyle: XmlElement | undefined;
}

export async function writePptx(file: OfficePackage, main: string, out: Markdown): Promise<void> {
  const relationships = await file.relationships(main);
  const people = await file.elements(relationships.parts('commentAuthors', 'authors'), 'cmAuthor', 'author');
  const authors = new Map(people.map((it) => [attribute(it, 'id'), attribute(it, 'name')]));
  const [presentation] = await file.elements([main], 'presentation');
  const area = readBox(undefined, child(presentation, 'sldSz'));
  const usualStyle = child(presentation, 'defaultTextStyle');
  const readLayout = createTemplateReader(file);
  const written = new Set<Template>();
  for (const [index, entry] of descendants(child(presentation, 'sldIdLst'), 'sldId').entries()) {
    const path = relationships.part(prefixedAttribute(entry, 'id'));
    if (!path) throw new Error(`Slide ${index + 1} is missing.`);
    out.mark(`slide ${index + 1}`);
    const related = await file.relationships(path);
    const slide = { file, related, layout: await readLayout(related.parts('slideLayout')[0]), area, usualStyle };
    for (const root of await file.elements([path], 'sld')) {
      await writeSlide(root, slide, out);
      writeFixedText(root, slide.layout, area, written, out);
    }
    for (const shape of await file.elements(related.parts('notesSlide'), 'sp')) {
      if (readPlaceholderType(shape) !== 'sldNum') out.add(remark('Notes', shapeText(shape)));
    }
    for (const thread of await file.elements(related.parts('comments'), 'cm')) {
      const isResolved = /^(resolved|closed)$/.test(attribute(thread, 'status') ?? '');
      for (const it of [thread, ...descendants(thread, 'reply')]) {
        const text = child(it, 'text')?.text ?? shapeText(child(it, 'txBody'));
        const isReply = it !== thread || descendants(it, 'parentCm').length > 0;
        out.add(remark(nameComment(isReply, isResolved), text, authors.get(attribute(it, 'authorId'))));
      }
    }
  }
}

async function writeSlide(root: XmlElement, slide: Slide, out: Markdown): Promise<void> {
  if (!isTrue(attribute(root, 'show') ?? '1')) out.add('(This slide is hidden.)');
  const shapes = listShapes(root, slide.layout, slide.area);
  const unseenWords: string[] = [];
  for (const [shape, texts] of await findUnseenText(slide.file, root, slide.layout, shapes)) {
    if (texts.length === listWords(shape.element).length) shape.isHidden = true;
    else if (!shape.isHidden) unseenWords.push(takeOutText(shape.element, new Set(texts)));
  }
  const shown = shapes.filter(({ isHidden }) => !isHidden);
  const grids = new Map(findGrids(shown).flatMap((grid) => grid.flat().map((it) => [it, grid])));
  for (const { element } of shown) {
    const grid = grids.get(element);
    if (!grid) await writeShape(element, slide, out);
    else if (element === grid[0]?.[0]) await writeGrid(grid, slide, out);
  }
  out.add(
    labelled(
      'Connected',
      listConnections(
        root,
        shown.map(({ element }) => element),
      ).join('; '),
    ),
  );
  for (const { element, isHidden } of shapes) {
    if (isHidden) out.add(remark('Hidden text', await captureText((aside) => writeShape(element, slide, aside))));
  }
  for (const words of unseenWords) out.add(remark('Hidden text', words));
}

/** Empties these `t` elements of a shape, and gives their text, with a space wherever other text stood between them. */
function takeOutText(shape: XmlElement, texts: Set<XmlElement>): string {
  let taken = '';
  for (const it of descendants(shape, 'p').flatMap((it) => [it, ...descendants(it, 't', 'br')])) {
    taken += texts.has(it) ? it.text : ' ';
    if (texts.has(it)) it.text = /^\s|\s$/.test(it.text) ? ' ' : '';
  }
  return taken;
}

async function writeGrid(rows: XmlElement[][], slide: Slide, out: Markdown): Promise<void> {
  out.addTable(rows.map((row) => row.map((it) => readLines(it, slide).join('\n'))));
  for (const shape of rows.flat()) await writeAttachments(shape, slide, out);
}

async function writeShape(shape: XmlElement, slide: Slide, out: Markdown): Promise<void> {
  if (readPlaceholderType(shape) === 'sldNum') return;
  for (const line of readLines(shape, slide)) out.add(line);
  await writeAttachments(shape, slide, out);
}

function readLines(shape: XmlElement, { layout, usualStyle }: Slide): string[] {
  const type = readPlaceholderType(shape);
  const styles = [...listInheritedStyles(shape, layout), usualStyle];
  if (type !== 'title') return readList(child(shape, 'txBody'), styles, type === 'body' && !layout?.master ? '-' : '');
  const title = oneLine(shapeText(shape, styles));
  return title ? [heading(1, title)] : [];
}

/** What a shape has beside its own lines: a description, a table, a chart or links. */
async function writeAttachments(shape: XmlElement, { file, related, layout }: Slide, out: Markdown): Promise<void> {
  out.add(description(descendants(shape, 'cNvPr')[0]));
  if (shape.name === 'graphicFrame') {
    for (const table of descendants(shape, 'tbl'))
      writeTable(readTable(table, await readPalette(file, layout?.master)), out);
    out.add(describeObject(attribute(descendants(shape, 'oleObj')[0], 'progId')));
    await writeGraphics(file, graphicParts(shape, related), out);
  }
  const links = descendants(shape, 'hlinkClick').map((it) => related.link(prefixedAttribute(it, 'id')));
  for (const link of new Set(links)) out.add(labelled('Link', link ?? ''));
}

/**
 * Text typed onto a layout or a master shows on every slide that uses it, unless the slide or the layout switches that
 * off. It is given once, with the first slide that shows it. A placeholder's text there is only a prompt.
 */
function writeFixedText(
  user: XmlElement,
  template: Template | undefined,
  area: Box | undefined,
  written: Set<Template>,
  out: Markdown,
): void {
  if (!template || !isTrue(attribute(user, 'showMasterSp') ?? '1')) return;
  for (const { element, isHidden } of written.has(template) ? [] : listShapes(template.root, undefined, area)) {
    // The sign stands for the number of whichever slide shows it.
    if (!isHidden && !readPlaceholderType(element)) out.add(shapeText(element).replaceAll('‹#›', ''));
  }
  written.add(template);
  writeFixedText(template.root, template.master, area, written, out);
}
