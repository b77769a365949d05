import { type Markdown, textCounter } from '../markdown.js';
import { unreadable } from '../refusals.js';
import { BlockReader } from './docx-blocks.js';
import { listRemarks } from './docx-changes.js';
import { readComments } from './docx-comments.js';
import type { Block, Context, Findings } from './docx-context.js';
import { Formats } from './docx-formats.js';
import { dropRepeats, findUnusedHeaders } from './docx-headers.js';
import { Notes } from './docx-notes.js';
import { createOutlineReader } from './docx-outline.js';
import { isChanged, isShown, type Status } from './docx-pieces.js';
import { isWhiteColor } from './docx-shading.js';
import { Styles } from './docx-styles.js';
import { captureText, writeGraphics } from './drawings.js';
import { writeTable } from './merged-cells.js';
import type { OfficePackage } from './package.js';
import { attribute, child, type XmlElement } from './xml.js';

/** The blocks under each mark. The body has none. */
type Contents = Map<string, Block[]>;

export async function writeDocx(file: OfficePackage, main: string, out: Markdown): Promise<void> {
  const first = await readDocument(file, main, { sections: [] });
  // How notes are numbered, and whether white text can be seen, is known only at the end. Few files need a second pass.
  const { findings, notes } = first.context;
  const needsSecondPass = hasUnseenText(findings) || notes.dependOn(findings.sections);
  // Both readings of a long document would not fit in memory.
  if (needsSecondPass) first.contents.clear();
  const { contents } = needsSecondPass ? await readDocument(file, main, findings) : first;
  for (const [mark, blocks] of contents) {
    if (mark && blocks.length > 0) out.mark(mark);
    for (const block of blocks) await writeBlock(file, block, out);
  }
}

const hasUnseenText = ({ hasWhiteText, hasBackdrop }: Findings): boolean => hasWhiteText === true && !hasBackdrop;

async function readDocument(file: OfficePackage, main: string, known: Findings) {
  const related = await file.relationships(main);
  const elements = await file.elements(
    related.parts('styles', 'numbering'),
    'style',
    'rPrDefault',
    'abstractNum',
    'num',
  );
  const styles = new Styles(elements);
  const context: Context = {
    formats: new Formats(styles),
    notes: new Notes(known.sections),
    comments: new Map(),
    related,
    hidesWhiteText: hasUnseenText(known),
    findings: { sections: [] },
    readOutline: createOutlineReader(styles, elements),
    count: textCounter(),
  };
  await readComments(file, related, context);
  const contents: Contents = new Map([['', await readPart(file, main, context)]]);
  const unused = await findUnusedHeaders(file, related, context.findings.sections);
  for (const type of ['footnotes', 'endnotes', 'header', 'footer']) {
    const isNotes = type.endsWith('notes');
    const blocks: Block[][] = [];
    for (const part of related.parts(type)) {
      const own = { ...context, related: await file.relationships(part) };
      blocks.push(await readPart(file, part, own, { isHidden: unused.has(part) }, isNotes));
    }
    contents.set(type, isNotes ? blocks.flat() : dropRepeats(blocks.flat()));
  }
  return { context, contents };
}

async function readPart(file: OfficePackage, part: string, context: Context, status?: Status, isNotes = false) {
  const reader = new BlockReader(context, status);
  const endSection = (section: XmlElement) => {
    context.findings.sections.push(section);
    context.notes.endSection();
    // Its parents would keep the whole paragraph in memory.
    section.parent = undefined;
  };
  const read = (element: XmlElement) => {
    if (isNotes) reader.readInNote(element);
    else reader.read(element);
    const section = child(element, 'pPr', 'sectPr');
    if (section) endSection(section);
  };
  // The tables and content controls around a paragraph are not kept, but their properties are needed.
  const keep = (properties: XmlElement) => properties.parent?.children.push(properties);
  const background = (it: XmlElement) => {
    if (it.children.length > 0 || !isWhiteColor(attribute(it, 'color'))) context.findings.hasBackdrop = true;
  };
  const properties = { tblPr: keep, tblGrid: keep, sdtPr: keep, sectPr: endSection, background };
  await file.read(part, { p: read, tr: read, altChunk: refuseImportedContent, ...properties });
  return reader.finish();
}

/** Some report writers embed HTML or RTF for Word to convert. Leaving it out would make a search miss it unnoticed. */
function refuseImportedContent(): never {
  throw unreadable('holds embedded HTML or RTF that only Word converts. Open it in Word and save it again');
}

async function writeBlock(file: OfficePackage, block: Block, out: Markdown): Promise<void> {
  if (typeof block === 'string') return out.add(block);
  if ('rows' in block) return writeTable(block.rows, out);
  const { graphic, status } = block;
  if (isShown(status)) await writeGraphics(file, [graphic], out);
  if (!status.isHidden && !isChanged(status)) return;
  const text = await captureText((aside) => writeGraphics(file, [graphic], aside));
  for (const line of listRemarks([{ text, ...status }], 'the drawing')) out.add(line);
}
