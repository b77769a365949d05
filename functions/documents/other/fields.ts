// A field of DOC or RTF is a code, such as `HYPERLINK "https://example.com"`, and mostly also the text that it shows.
import { labelled } from '../markdown.js';
import { findLinkAddress, readFieldCode } from '../office/docx-fields.js';
import { describeObject } from '../office/drawings.js';
import { addText, type Cue, type Look } from './cues.js';

/** The state of a check box or a drop-down list. */
export interface FormField {
  chosen: number;
  usual: number;
  entries: string[];
}

/** In the place of a choice, this says that the usual one holds. */
export const NOT_CHOSEN = 25;

/** Such as `EQ \o\ad(\s\up 9(とうきょう),東京)`, whose text is that under the guide. */
const PHONETIC_GUIDE = /^\s*EQ\s.{0,200}?\\s\\up ?\d+\([^()]*\)[,;]([^()]*)\)/;

/** Adds what a field's code says beside its stored text. */
export function addField(pieces: Cue[], code: string, look: Look, form?: FormField): void {
  const choice = form?.chosen === NOT_CHOSEN ? form.usual : (form?.chosen ?? 0);
  if (/^\s*FORMCHECKBOX/.test(code)) addText(pieces, choice ? '☒' : '☐', look);
  else if (/^\s*FORMDROPDOWN/.test(code)) addText(pieces, form?.entries[choice] ?? '', look);
  else addText(pieces, PHONETIC_GUIDE.exec(code)?.[1] ?? readFieldCode(code), look);
  const address = findLinkAddress(code)?.replace(/^#.*/s, '');
  const line = labelled('Link', address ?? '') || describeObject(/^\s*EMBED\s+(\S+)/.exec(code)?.[1]);
  addText(pieces, line, { ...look, role: 'line' });
}
