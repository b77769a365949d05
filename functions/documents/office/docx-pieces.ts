// A Word paragraph holds more than it shows: hidden text, and both sides of each tracked change.
import { joinRuns, type Run } from '../runs.js';
import { attribute, type XmlElement } from './xml.js';

/** Whether something is hidden or part of a tracked change. One author may delete what another has inserted. */
export interface Status {
  isHidden?: boolean;
  insertedBy?: string;
  deletedBy?: string;
  isMoved?: boolean;
}

export type Piece = Run & Status;

/** The names of the elements that wrap a changed run, or that mark a row, a cell or a paragraph's end as changed. */
const INSERTIONS = new Set(['ins', 'moveTo', 'cellIns']);
const DELETIONS = new Set(['del', 'moveFrom', 'cellDel']);

export const isDeleted = (it: Status): boolean => it.deletedBy !== undefined;
export const isInserted = (it: Status): boolean => it.insertedBy !== undefined;
export const isChanged = (it: Status): boolean => isInserted(it) || isDeleted(it);
export const isShown = (it: Status): boolean => !it.isHidden && !isDeleted(it);

/** The status inside an element, which is the same as outside unless the element marks a change. */
export function applyChange(outer: Status, element: XmlElement): Status {
  const key = INSERTIONS.has(element.name) ? 'insertedBy' : DELETIONS.has(element.name) ? 'deletedBy' : undefined;
  return key
    ? { ...outer, [key]: attribute(element, 'author') ?? '', isMoved: element.name.startsWith('move') }
    : outer;
}

/** The status that the properties of a row, a cell or a paragraph's end give it. */
export const applyChanges = (outer: Status, properties: XmlElement | undefined): Status =>
  properties?.children.reduce(applyChange, outer) ?? outer;

/** The text that shows once every change is accepted. */
export const joinShown = (pieces: Piece[]): string => joinRuns(pieces.filter(isShown));

/** The hidden text, with an ellipsis wherever words that show come between. */
export function joinHidden(pieces: Piece[]): string {
  const stretches: Piece[][] = [[]];
  for (const piece of pieces) {
    if (isDeleted(piece)) continue;
    if (piece.isHidden || piece.text.trim() === '') stretches.at(-1)?.push(piece);
    else if (stretches.at(-1)?.length) stretches.push([]);
  }
  return stretches
    .map((it) => joinRuns(it).trim())
    .filter(Boolean)
    .join(' … ');
}
