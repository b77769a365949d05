// Check boxes, option buttons and lists float over a sheet. Every version of Excel stores them in its older drawing
// format, VML, in which notes also have their boxes.
import { isAfsError } from '../../../common/errors.js';
import { labelled } from '../markdown.js';
import { formatAddress } from '../sheets/addresses.js';
import type { OfficePackage } from './package.js';
import { attribute, child, type XmlElement } from './xml.js';

const NAMES: Record<string, string> = { Checkbox: 'Check box', Radio: 'Option', Drop: 'Drop-down', List: 'List' };
/** By the value of `Checked`. */
const STATES: Record<string, string> = { 0: '☐', 1: '☒', 2: '(mixed)' };

/** A line for each control that has a state, such as `Check box on B2: ☒ Paid`, by the id of its shape. */
export type Controls = Map<string, string>;

export async function readControls(file: OfficePackage, parts: string[]): Promise<Controls> {
  const lines: Controls = new Map();
  const add = (shape: XmlElement) => {
    const line = describeControl(shape);
    if (line) lines.set(attribute(shape, 'spid') ?? attribute(shape, 'id') ?? line, line);
  };
  for (const part of parts.filter((it) => file.has(it))) {
    await file.read(part, { shape: add }).catch((error) => {
      // Excel 2007 leaves a `<br>` unclosed here, and the cells are worth reading all the same.
      if (isAfsError(error)) throw error;
      lines.set(part, '(This sheet may have check boxes or other controls that could not be read.)');
    });
  }
  return lines;
}

const gatherText = (element: XmlElement | undefined): string =>
  element ? [element.text, ...element.children.map(gatherText)].join(' ') : '';

function describeControl(shape: XmlElement): string {
  const data = child(shape, 'ClientData');
  const type = attribute(data, 'ObjectType') ?? '';
  if (!Object.hasOwn(NAMES, type)) return '';
  const read = (name: string) => child(data, name)?.text.trim();
  // The corners' columns and rows, from 0, each with an offset. A box often starts at the foot of the row above its own.
  const [left = 0, , top = 0, , , , bottom = top] = (read('Anchor') ?? '').split(',').map((it) => Number(it) || 0);
  const place = formatAddress(Math.floor((top + bottom) / 2) + 1, left + 1);
  const hidden = /visibility:\s*hidden/.test(attribute(shape, 'style') ?? '') ? ' (hidden)' : '';
  const label = `${NAMES[type]} on ${place}${hidden}`;
  if (type === 'Checkbox' || type === 'Radio') {
    const state = read('Checked') === '' ? '1' : (read('Checked') ?? '0');
    return labelled(label, `${STATES[Number(state)] ?? STATES[1]} ${gatherText(child(shape, 'textbox'))}`);
  }
  const chosen = Number(read('Sel')) > 0 ? `item ${read('Sel')}` : 'no item';
  return labelled(label, `${chosen} of ${read('FmlaRange') ?? 'its list'} is chosen`);
}
