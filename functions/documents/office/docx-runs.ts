// The text inside one Word paragraph, as it reads once every tracked change is accepted.
import { labelled } from '../markdown.js';
import { description } from './drawings.js';
import type { Relationships } from './package.js';
import { attribute, child, descendants, isTrue, prefixedAttribute, valueAt, type XmlElement } from './xml.js';

/** What a paragraph refers to. It is written after the paragraph, so that no sentence is interrupted. */
export interface Attachments {
  lines: Set<string>;
  commentIds: string[];
  textBoxes: XmlElement[];
  drawings: XmlElement[];
}

export const noAttachments = (): Attachments => ({ lines: new Set(), commentIds: [], textBoxes: [], drawings: [] });

/** Deleted and moved text, properties, and the reading that is printed above Japanese characters. */
const NOT_TEXT = new Set(['del', 'moveFrom', 'pPr', 'rPr', 'sdtPr', 'rt']);
const CHARACTERS = new Map(Object.entries({ tab: ' ', ptab: ' ', br: '\n', cr: '\n', noBreakHyphen: '-' }));

export function inlineText(element: XmlElement, related: Relationships, attached: Attachments): string {
  const all = (parent: XmlElement | undefined): string => parent?.children.map(one).join('') ?? '';
  const link = (address: string | undefined) => attached.lines.add(labelled('Link', address ?? ''));
  function one(it: XmlElement): string {
    if (NOT_TEXT.has(it.name)) return '';
    switch (it.name) {
      case 't':
        return it.text;
      case 'sym':
        return symbol(it);
      case 'footnoteReference':
      case 'endnoteReference':
        return noteLabel(it);
      case 'ffData':
        return formField(it);
      case 'commentReference':
        attached.commentIds.push(attribute(it, 'id') ?? '');
        return '';
      case 'txbxContent':
        attached.textBoxes.push(it);
        return '';
      case 'docPr':
        attached.lines.add(description(it));
        return '';
      case 'textpath':
        attached.lines.add(attribute(it, 'string') ?? '');
        return '';
      case 'instrText':
        link(/HYPERLINK\s+"([^"]+)"/.exec(it.text)?.[1]);
        return '';
      case 'hyperlink':
        link(related.link(prefixedAttribute(it, 'id')));
        return all(it);
      case 'drawing':
        attached.drawings.push(it);
        return all(it);
      default:
        return CHARACTERS.get(it.name) ?? equation(it, all) ?? all(it);
    }
  }
  return all(element);
}

/** `[^2]` for a footnote or a reference to it, and `[^e2]` for an endnote. */
export const noteLabel = (it: XmlElement): string => `[^${it.name.startsWith('end') ? 'e' : ''}${attribute(it, 'id')}]`;

/** A character from the private range has a meaning only in its own font. Wingdings' check boxes are common in forms. */
function symbol(element: XmlElement): string {
  const code = Number.parseInt(attribute(element, 'char') ?? '', 16);
  if (attribute(element, 'font') === 'Wingdings')
    return { 111: '☐', 168: '☐', 252: '✓', 253: '☒', 254: '☑' }[code & 0xff] ?? '';
  return code >= 0xe000 && code <= 0xf8ff ? '' : String.fromCharCode(code);
}

/** The older check boxes and drop-down lists keep their value in properties. A text field's is in ordinary runs. */
function formField(field: XmlElement): string {
  const box = child(field, 'checkBox');
  if (box) {
    const state = child(box, 'checked') ?? child(box, 'default');
    return state && isTrue(attribute(state, 'val') ?? '1') ? '☒' : '☐';
  }
  const list = child(field, 'ddList');
  const chosen = Number(valueAt(list, 'result') ?? valueAt(list, 'default') ?? 0);
  return attribute(descendants(list, 'listEntry')[chosen], 'val') ?? '';
}

/** The parts of an equation whose meaning lies in their position, in the notation that people type. */
function equation(element: XmlElement, all: (parent: XmlElement | undefined) => string): string | undefined {
  const grouped = (part: XmlElement | undefined) => all(part).replace(/^.*[^\p{L}\p{N}.].*$/su, '($&)');
  const parts = (parent: XmlElement, name: string) => parent.children.filter((it) => it.name === name).map(all);
  switch (element.name) {
    case 'f':
      return `${grouped(child(element, 'num'))}/${grouped(child(element, 'den'))}`;
    case 'sup':
      return grouped(element).replace(/^./su, '^$&');
    case 'sub':
      return grouped(element).replace(/^./su, '_$&');
    case 'rad':
      return `${all(child(element, 'deg'))}√${grouped(child(element, 'e'))}`;
    case 'nary':
      return `${valueAt(element, 'naryPr', 'chr') ?? '∫'}${all(element)}`;
    case 'fName':
      return `${all(element)} `;
    case 'mr':
      return `[${parts(element, 'e').join(', ')}]`;
    case 'd': {
      const [open, close] = [valueAt(element, 'dPr', 'begChr') ?? '(', valueAt(element, 'dPr', 'endChr') ?? ')'];
      return `${open}${parts(element, 'e').join(', ')}${close}`;
    }
    default:
      return undefined;
  }
}
