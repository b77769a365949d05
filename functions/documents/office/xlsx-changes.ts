// A workbook that tracks changes has the new values in its cells, and the old ones in a log for each time it was saved.
import { oneLine, remarkOnChange, textCounter } from '../markdown.js';
import type { OfficePackage } from './package.js';
import { readRichText, showRichText } from './xlsx-strings.js';
import { attribute, child, descendants, isTrue, prefixedAttribute, type XmlElement } from './xml.js';

interface Change {
  words: string;
  author?: string;
  cell?: string;
  /** How often the sheet's cells had been moved by then. After any later move, the address may be another cell's. */
  moves: number;
}

/** The remarks on the changes that nobody has reviewed, by their sheet's id. */
export async function readChanges(file: OfficePackage, parts: string[]): Promise<Map<string | undefined, string[]>> {
  const sheets = new Map<string | undefined, { changes: Change[]; moves: number }>();
  const count = textCounter();
  for (const part of parts.filter((it) => file.has(it))) {
    const [related, headers] = [await file.relationships(part), await file.elements([part], 'header')];
    const reviewed = new Set(headers.flatMap((it) => descendants(it, 'reviewed')).map((it) => it.attributes.rId));
    for (const header of headers) {
      const add = (revision: XmlElement) => {
        const { rId, sId, sheetId = sId, ra: isRejection } = revision.attributes;
        const sheet = sheets.get(sheetId) ?? { changes: [], moves: 0 };
        sheets.set(sheetId, sheet);
        if (revision.name !== 'rcc') sheet.moves++;
        if (reviewed.has(rId) || isTrue(isRejection)) return;
        const [words, cell] = [describeRevision(revision), attribute(child(revision, 'nc'), 'r')];
        count(words);
        sheet.changes.push({ words, cell, author: attribute(header, 'userName'), moves: sheet.moves });
      };
      const log = related.part(prefixedAttribute(header, 'id'));
      if (log && file.has(log)) await file.read(log, { rcc: add, rrc: add, rm: add });
    }
  }
  const describe = ({ words, author, cell, moves }: Change, allMoves: number) =>
    remarkOnChange(words, author, cell && moves < allMoves ? `what was then ${cell}` : cell);
  return new Map([...sheets].map(([id, { changes, moves }]) => [id, changes.map((it) => describe(it, moves))]));
}

function describeRevision(revision: XmlElement): string {
  const { action = '', ref, source, destination } = revision.attributes;
  if (revision.name === 'rm') return `moves ${source} to ${destination}`;
  if (revision.name === 'rrc') {
    const place = action.endsWith('Row') ? `row ${/\d+/.exec(ref ?? '')}` : `column ${/[A-Z]+/.exec(ref ?? '')}`;
    const lost = descendants(revision, 'rcc').map((it) => quoteCell(child(it, 'oc')) || quoteCell(child(it, 'nc')));
    return `${action.startsWith('insert') ? 'inserts' : 'deletes'} ${place} ${lost.join(' ')}`;
  }
  const [before, after] = [quoteCell(child(revision, 'oc')), quoteCell(child(revision, 'nc'))];
  if (before && after) return `${before} would become ${after}`;
  return before ? `deletes ${before}` : after && `inserts ${after}`;
}

function quoteCell(cell: XmlElement | undefined): string {
  const formula = child(cell, 'f')?.text;
  const text = formula ? `=${formula}` : (child(cell, 'v')?.text ?? showRichText(readRichText(child(cell, 'is'))));
  return oneLine(text) && `"${oneLine(text)}"`;
}
