// An XLSX workbook has a log of tracked changes for each time that it was saved.
import { ChangeLog, describeLineChange, describeNewValue, quoteValue } from './change-log.js';
import type { OfficePackage } from './package.js';
import { readRichText, showRichText } from './xlsx-strings.js';
import { attribute, child, descendants, isTrue, prefixedAttribute, type XmlElement } from './xml.js';

/** The changes that nobody has reviewed, by their sheet's id. */
export async function readChanges(file: OfficePackage, parts: string[]): Promise<ChangeLog<string | undefined>> {
  const changes = new ChangeLog<string | undefined>();
  for (const part of parts.filter((it) => file.has(it))) {
    const [related, headers] = [await file.relationships(part), await file.elements([part], 'header')];
    const reviewed = new Set(headers.flatMap((it) => descendants(it, 'reviewed')).map((it) => it.attributes.rId));
    for (const header of headers) {
      const add = (revision: XmlElement) => {
        const { rId, sId, sheetId = sId, ra: isRejection } = revision.attributes;
        if (revision.name !== 'rcc') changes.noteMove(sheetId);
        if (reviewed.has(rId) || isTrue(isRejection)) return;
        const [words, cell] = [describeRevision(revision), attribute(child(revision, 'nc'), 'r')];
        changes.add(sheetId, { words, cell, author: attribute(header, 'userName') });
      };
      const log = related.part(prefixedAttribute(header, 'id'));
      if (log && file.has(log)) await file.read(log, { rcc: add, rrc: add, rm: add });
    }
  }
  return changes;
}

function describeRevision(revision: XmlElement): string {
  const { action = '', ref = '', source, destination } = revision.attributes;
  if (revision.name === 'rm') return `moves ${source} to ${destination}`;
  if (revision.name === 'rrc') {
    const lost = descendants(revision, 'rcc').map((it) => quoteCell(child(it, 'oc')) || quoteCell(child(it, 'nc')));
    return describeLineChange(action.startsWith('insert'), action.endsWith('Row'), ref, lost);
  }
  return describeNewValue(quoteCell(child(revision, 'oc')), quoteCell(child(revision, 'nc')));
}

function quoteCell(cell: XmlElement | undefined): string {
  const formula = child(cell, 'f')?.text;
  return quoteValue(
    formula ? `=${formula}` : (child(cell, 'v')?.text ?? showRichText(readRichText(child(cell, 'is')))),
  );
}
