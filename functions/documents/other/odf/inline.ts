// Reads what is inside OpenDocument's paragraphs, in any kind of document.
import { labelled, nameComment } from '../../markdown.js';
import type { Status } from '../../office/docx-pieces.js';
import { attribute, child, descendants, type Handlers, isTrue, TEXT_NODE, type XmlElement } from '../../office/xml.js';
import { decodeSymbols } from '../../symbol-fonts.js';
import { type Aside, addText, type Cue, DELETED_END } from '../cues.js';
import type { Styles, TextLook } from './styles.js';

export const SHAPES = 'frame g custom-shape rect ellipse circle polygon polyline path line connector caption'.split(
  ' ',
);
export const CHARACTERS = new Map(Object.entries({ tab: '\t', 'line-break': '\n' }));
/** A heading's stored number, which is counted anew, a phonetic guide, and what no page shows. */
const SKIPPED = new Set(['number', 'ruby-text', 'script', 'event-listeners', 'binary-data']);
const MOST_SPACES = 40;

/** All the text inside an element. */
export const gatherText = (element: XmlElement | undefined): string =>
  element ? element.text + element.children.map(gatherText).join('') : '';

/** The line of a shape's alternative text. */
export const describeShape = (shape: XmlElement): string =>
  labelled('Image', `${gatherText(child(shape, 'title'))} ${gatherText(child(shape, 'desc'))}`);

/** How often a row or a cell is repeated, or how far a cell is merged. */
export const readCount = (element: XmlElement | undefined, name: string): number =>
  Math.max(1, Math.trunc(Number(attribute(element, name))) || 1);

export function describeComment(comment: XmlElement): Aside {
  const kind = nameComment(attribute(comment, 'parent-name') !== undefined, isTrue(attribute(comment, 'resolved')));
  return { kind, author: gatherText(child(comment, 'creator')) };
}

export class InlineReader {
  private readonly changes = new Map<string | undefined, { status: Status; deleted?: XmlElement }>();
  /** The changes that have started and not ended. They may reach over paragraphs. */
  private readonly open = new Map<string | undefined, Status>();
  private readonly controls = new Map<string | undefined, string>();
  /** For `OfficePackage.read`. What they take comes before the text that refers to it. */
  readonly handlers: Handlers = {
    'changed-region': (it) => this.addChange(it),
    checkbox: (it) => this.addControl(it, attribute(it, 'current-state') === 'checked'),
    radio: (it) => this.addControl(it, isTrue(attribute(it, 'current-selected'))),
  };

  /** `readObject` is given each note and shape. */
  constructor(
    private readonly styles: Styles,
    private readonly readObject: (element: XmlElement, look: TextLook, pieces: Cue[]) => void,
  ) {}

  readParagraph(paragraph: XmlElement, outer: TextLook, pieces: Cue[]): void {
    const look = this.styles.apply(outer, 'paragraph', attribute(paragraph, 'style-name'));
    const isHidden = paragraph.children.some(
      (it) => it.name === 'hidden-paragraph' && isTrue(attribute(it, 'is-hidden')),
    );
    for (const it of paragraph.children) this.read(it, isHidden ? { ...look, isHidden } : look, pieces);
  }

  /** All the paragraphs inside an element, with `gap` between them. */
  readFlat(container: XmlElement | undefined, look: TextLook, pieces: Cue[] = [], gap = '\t'): Cue[] {
    for (const [at, paragraph] of descendants(container, 'p', 'h').entries()) {
      if (at > 0) addText(pieces, gap, look);
      this.readParagraph(paragraph, look, pieces);
    }
    return pieces;
  }

  read(element: XmlElement, outer: TextLook, pieces: Cue[]): void {
    const { name, text } = element;
    const look: TextLook = this.open.size > 0 && !outer.aside ? Object.assign({}, ...this.open.values(), outer) : outer;
    const add = (shown = '') => addText(pieces, shown, look);
    if (name === TEXT_NODE) add(decodeSymbols(text.replace(/[ \t\r\n]+/g, ' '), look.symbols));
    else if (name === 's') add(' '.repeat(Math.max(1, Math.min(Number(attribute(element, 'c')) || 1, MOST_SPACES))));
    else if (CHARACTERS.has(name)) add(CHARACTERS.get(name));
    else if (name.startsWith('change')) this.readChange(element, outer, pieces);
    else if (name === 'annotation') this.readFlat(element, { aside: describeComment(element) }, pieces);
    // A slide stores a prompt in the place of its number.
    else if (name === 'page-number') add(gatherText(element).replace(/^<.*>$/, ''));
    else if (name === 'control') add(this.controls.get(attribute(element, 'control')));
    else if (name === 'fieldmark') add(readFormField(element));
    else if (name === 'note' || SHAPES.includes(name)) this.readObject(element, look, pieces);
    else if (name === 'hidden-text' && isTrue(attribute(element, 'is-hidden'))) {
      addText(pieces, attribute(element, 'string-value') ?? '', { ...look, isHidden: true });
    } else if (!SKIPPED.has(name)) {
      let inner = name === 'span' ? this.styles.apply(outer, 'text', attribute(element, 'style-name')) : outer;
      // A link has a colour of its own.
      if (name === 'a') inner = { ...outer, hasWhiteInk: false, isWhite: false };
      for (const it of element.children) this.read(it, inner, pieces);
      const address = name === 'a' ? attribute(element, 'href') : undefined;
      if (address && !address.startsWith('#')) addText(pieces, labelled('Link', address), { ...look, role: 'line' });
    }
  }

  /** Inserted text stands between two marks. Deleted text is kept apart, and one mark says where it stood. */
  private readChange(mark: XmlElement, look: TextLook, pieces: Cue[]): void {
    const id = attribute(mark, 'change-id');
    const { status = {}, deleted } = this.changes.get(id) ?? {};
    if (mark.name === 'change-start') this.open.set(id, status);
    else if (mark.name === 'change-end') this.open.delete(id);
    else if (this.changes.delete(id)) this.readFlat(deleted, { ...look, ...status }, pieces, DELETED_END);
  }

  private addChange(region: XmlElement): void {
    const [insertion, deleted] = [child(region, 'insertion'), child(region, 'deletion')];
    const nameAuthor = (change?: XmlElement) => change && gatherText(child(change, 'change-info', 'creator'));
    const status = deleted
      ? { deletedBy: nameAuthor(deleted) }
      : insertion
        ? { insertedBy: nameAuthor(insertion) }
        : {};
    // The facts of a change may hold a paragraph too, which is a comment on it.
    if (deleted) deleted.children = deleted.children.filter(({ name }) => name !== 'change-info');
    this.changes.set(attribute(region, 'id'), { status, deleted });
  }

  private addControl(control: XmlElement, isOn: boolean): void {
    this.controls.set(attribute(control, 'id'), `${isOn ? '☒' : '☐'} ${attribute(control, 'label') ?? ''}`);
  }
}

/** A check box or a drop-down list of the kind that Word has. */
function readFormField(field: XmlElement): string {
  const list = (name: string) =>
    field.children.filter((it) => attribute(it, 'name') === name).map((it) => attribute(it, 'value'));
  if (attribute(field, 'type')?.endsWith('FORMCHECKBOX')) return isTrue(list('Checkbox_Checked')[0]) ? '☒' : '☐';
  return list('Dropdown_ListEntry')[Number(list('Dropdown_Selected')[0] ?? 0)] ?? '';
}
