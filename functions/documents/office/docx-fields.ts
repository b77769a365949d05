// Fields and content controls: what Word fills in, or what someone is asked to fill in.
import { decodeSymbols } from '../symbol-fonts.js';
import { isShown, type Piece, type Status } from './docx-pieces.js';
import { readSwitch } from './docx-styles.js';
import { attribute, child, descendants, findProperties, runText, valueAt, type XmlElement } from './xml.js';

const PROMPT_START = '(not filled in: ';
/** For an empty text field of the older kind. Without it, the next label would read as the answer. */
export const NO_ANSWER = '(not filled in)';

/** The older check boxes and drop-down lists keep their value in properties. A text field's is in ordinary runs. */
export function readFormField(field: XmlElement | undefined): string {
  const box = child(field, 'checkBox');
  if (box) return readSwitch(child(box, 'checked') ?? child(box, 'default')) ? '☒' : '☐';
  const list = child(field, 'ddList');
  const chosen = Number(valueAt(list, 'result') ?? valueAt(list, 'default') ?? 0);
  return attribute(descendants(list, 'listEntry')[chosen], 'val') ?? '';
}

/** `\l` starts the name of a place in the document, which is no address. */
export function findLinkAddress(code: string): string | undefined {
  const [, quoted, bare] = /^\s*HYPERLINK\s+(?:"([^"]+)"|([^"\s\\]\S*))/.exec(code) ?? [];
  return quoted ?? bare;
}

/** What a field shows that stores no result, because its code says it all. */
export function readFieldCode(code: string): string {
  const symbol = /^\s*SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})\b/i.exec(code)?.[1];
  if (symbol) return decodeSymbols(String.fromCharCode(Number(symbol)), /\\f\s*"([^"]*)"/.exec(code)?.[1]);
  return /^\s*(?:MACRO|GOTO)BUTTON\s+\S+\s(.*)/is.exec(code)?.[1]?.trim() ?? '';
}

/** A character of a font that is not known here shows as U+FFFD, so that a cell with a sign does not read as empty. */
export function readSymbol(symbol: XmlElement): string {
  const code = Number.parseInt(attribute(symbol, 'char') ?? '', 16);
  if (!(code >= 0 && code <= 0x10ffff)) return '';
  return decodeSymbols(String.fromCodePoint(code), attribute(symbol, 'font')).replace(/\p{Co}/u, '\ufffd');
}

/** A content control that nobody has filled in shows a prompt, such as "Choose an item", which is not an answer. */
export function markPrompt(pieces: Piece[], control: XmlElement | undefined): Piece[] {
  const properties = findProperties(control, 'sdtPr');
  if (!readSwitch(child(properties, 'showingPlcHdr')) || child(properties, 'checkbox')) return pieces;
  const worded = pieces.filter(({ text }) => text.trim());
  const first = worded.find(isShown) ?? worded[0];
  if (!first || first.text === PROMPT_START) return pieces;
  const { isHidden, insertedBy, deletedBy }: Status = first;
  const makePiece = (text: string): Piece => ({ text, isHidden, insertedBy, deletedBy });
  return [makePiece(PROMPT_START), ...pieces, makePiece(')')];
}

const isUnderlined = (run: XmlElement): boolean => {
  const line = child(run, 'rPr', 'u');
  return line !== undefined && attribute(line, 'val') !== 'none';
};

/** Whether a run is a line to write on, which is drawn by underlining spaces or a tab. */
export function isBlankLine(run: XmlElement): boolean {
  if (!isUnderlined(run)) return false;
  const text = runText(run);
  const hasOnlySpace = text.trim() === '' && run.children.every(({ name }) => /^(rPr|t|tab)$/.test(name));
  return hasOnlySpace && (text.length > 2 || child(run, 'tab') !== undefined);
}

/** Underlined spaces beside underlined words are the rest of a line that has been written on. */
export const hasUnderlinedWords = (paragraph: XmlElement): boolean =>
  descendants(paragraph, 'r').some((it) => isUnderlined(it) && runText(it).trim() !== '');
