import { comment, type Markdown, nameComment, remark } from '../markdown.js';
import { captureText, description, graphicParts, isHiddenShape, shapeText, writeGraphics } from './drawings.js';
import type { OfficePackage, Relationships } from './package.js';
import { startSheet } from './sheet.js';
import { readChanges } from './xlsx-changes.js';
import { type Controls, readControls } from './xlsx-controls.js';
import { writeCells } from './xlsx-sheet.js';
import { readRichText, showRichText } from './xlsx-strings.js';
import { openXlsx } from './xlsx-workbook.js';
import { attribute, child, descendants, isTrue, type XmlElement } from './xml.js';

export async function writeXlsx(file: OfficePackage, main: string, out: Markdown): Promise<void> {
  const { workbook, sheets, relationships } = await openXlsx(file, main);
  const people = await file.elements(relationships.parts('person'), 'person');
  const names = new Map(people.map((it) => [attribute(it, 'id'), attribute(it, 'displayName')]));
  const changes = await readChanges(file, relationships.parts('revisionHeaders'));
  for (const { name, isHidden, sheetId, path } of sheets) {
    startSheet(name, isHidden, out);
    if (!path) continue;
    const related = await file.relationships(path);
    await writeCells(file, path, related, workbook, out);
    for (const change of changes.listRemarks(sheetId)) out.add(change);
    await writeOverlays(file, related, out, () => writeComments(file, related, names, out));
  }
}

/** What floats over a sheet's cells: its controls, then its comments, then its drawings. */
export async function writeOverlays(
  file: OfficePackage,
  related: Relationships,
  out: Markdown,
  writeItsComments: () => Promise<void>,
): Promise<void> {
  const controls = await readControls(file, related.parts('vmlDrawing'));
  for (const control of controls.values()) out.add(control);
  await writeItsComments();
  // R's openxlsx lists a drawing for every sheet, even one that has none.
  const drawings = related.parts('drawing').filter((part) => file.has(part));
  for (const drawing of drawings) await writeDrawing(file, drawing, controls, out);
}

async function writeComments(
  file: OfficePackage,
  related: Relationships,
  names: Map<string | undefined, string | undefined>,
  out: Markdown,
): Promise<void> {
  const threaded = await file.elements(related.parts('threadedComment'), 'threadedComment');
  for (const it of threaded) {
    const kind = nameComment(attribute(it, 'parentId') !== undefined, isTrue(attribute(it, 'done')));
    out.add(remark(kind, child(it, 'text')?.text ?? '', names.get(attribute(it, 'personId')), attribute(it, 'ref')));
  }
  // Excel repeats each thread as a note, for its older versions.
  const threadedCells = new Set(threaded.map((it) => attribute(it, 'ref')));
  const elements = await file.elements(related.parts('comments'), 'author', 'comment');
  const authors = elements.filter(({ name }) => name === 'author');
  for (const note of elements.filter(({ name }) => name === 'comment')) {
    const cell = attribute(note, 'ref');
    const author = authors[Number(attribute(note, 'authorId'))]?.text;
    if (!threadedCells.has(cell)) out.add(comment(showRichText(readRichText(child(note, 'text'))), author, cell));
  }
}

async function writeDrawing(file: OfficePackage, path: string, controls: Controls, out: Markdown): Promise<void> {
  const related = await file.relationships(path);
  const write = async (shape: XmlElement, to: Markdown) => {
    to.add(shapeText(shape));
    to.add(description(descendants(shape, 'cNvPr')[0]));
    await writeGraphics(file, graphicParts(shape, related), to);
  };
  for (const shape of await file.elements([path], 'sp', 'pic', 'graphicFrame')) {
    // Excel keeps a copy of each control here, which it calls hidden although the control shows.
    const control = attribute(descendants(shape, 'compatExt')[0], 'spid');
    if (control && controls.has(control)) continue;
    if (control || !isHiddenShape(shape)) await write(shape, out);
    else out.add(remark('Hidden text', await captureText((aside) => write(shape, aside))));
  }
}
