// The groups of an RTF file that hold something else than the text around them. A group's first word says what it is.
import { labelled } from '../../markdown.js';
import { describeObject } from '../../office/drawings.js';
import { APPENDICES, type Appendix, type Aside, addText, type Cues, type Look } from '../cues.js';
import { addField, type FormField, NOT_CHOSEN } from '../fields.js';
import { type Format, Head } from './characters.js';
import { Colors } from './colors.js';
import { Story } from './story.js';
import type { Tokens } from './tokens.js';

/** What holds inside a group. It starts as a copy of what holds around it. */
export interface Group {
  story: Story;
  format: Format;
  /** How many characters follow each `\u`, for programs that do not know Unicode. */
  fallbackLength: number;
  /** Takes the text, if that is not the story's. */
  take?: (text: string, format: Format) => void;
  aside?: Aside;
  isMarker?: boolean;
  /** Its paragraph has a shading, or is in a table that may have one. `\pard` puts it back. */
  isShaded?: boolean;
  /** A text box may have a fill, or lie over anything. */
  isInBox?: boolean;
  /** Is not inherited. */
  onEnd?: () => void;
}

/** These have no text that a page shows, or repeat other text for older programs. So has any unknown group with `\*`. */
const SKIPPED = new Set(
  'colortbl info nonshppict shprslt nonesttables pn xe tc ftnsep ftnsepc aftnsep aftnsepc mmathPict'.split(' '),
);
const CHARACTER_SHADINGS = new Set(['cb', 'chcbpat', 'chshdng', 'highlight']);
const ignore = () => {};

export class GroupReader {
  readonly head = new Head();
  readonly colors: Colors;
  hasPictures = false;
  form: FormField = { chosen: NOT_CHOSEN, usual: 0, entries: [] };
  private readonly appendices: Record<Appendix, string[]> = { footnotes: [], endnotes: [], header: [], footer: [] };
  /** The words that were found to start no such group. Most of a file is made of a few of them. */
  private readonly otherWords = new Set<string>();
  /** The last comment's author, and the name of the last property of a shape. */
  private readonly latest = { atnauthor: '', sn: '' };

  constructor(
    private readonly tokens: Tokens,
    private readonly cues: Cues,
  ) {
    this.colors = new Colors(tokens.source);
    cues.hasBackdrop = this.colors.hasBackdrop();
  }

  getLook({ format, aside, isShaded, isInBox }: Group): Look {
    const isWhite =
      this.colors.isWhite(format.color) &&
      !isShaded &&
      !isInBox &&
      !Object.values(format.shadings ?? {}).includes(true);
    return { ...this.head.describe(format), aside, isWhite };
  }

  /** Notes what a word says of the colour behind the group's text. */
  readShading(word: string, value: number | undefined, group: Group): void {
    const { colors } = this;
    if (word === 'pard') group.isShaded = false;
    else if (word === 'intbl') group.isShaded ||= colors.hasShadedCells;
    else if (word === 'cbpat' || word === 'shading') group.isShaded ||= colors.isShading(word, value);
    else if (word === 'shptxt') group.isInBox = true;
    else if (CHARACTER_SHADINGS.has(word)) {
      group.format = { ...group.format, shadings: { ...group.format.shadings, [word]: colors.isShading(word, value) } };
    }
  }

  /** Says whether the word starts one of these groups. */
  start(word: string, group: Group): boolean {
    if (this.otherWords.has(word)) return false;
    const { story } = group;
    const addLine = (line: string) => addText(story.pieces, line, { ...this.getLook(group), role: 'line' });
    if (word === 'pict') this.hasPictures = true;
    if (SKIPPED.has(word)) this.tokens.skipGroup();
    else if (/^(stylesheet|list(override)?table)$/.test(word))
      story.copy(`\\${word} ${markHeadings(this.tokens.skipGroup())}`);
    else if (word === 'mmath') story.copyInline(`\\mmath ${this.tokens.skipGroup()}`);
    else if (/^(pict|shppict|picprop|shpinst|object|formfield|upr)$/.test(word)) group.take = ignore;
    else if (/^(result|ud|nesttableprops)$/.test(word)) group.take = undefined;
    else if (word === 'listtext' || word === 'pntext') group.isMarker = true;
    else if (word === 'fonttbl') group.take = (text, { font }) => this.head.nameFont(font, text);
    else if (word === 'revtbl') collect(group, (text) => Object.assign(this.head, { authors: text.split(';') }));
    else if (word === 'atnauthor' || word === 'sn')
      collect(group, (text) => Object.assign(this.latest, { [word]: text }));
    else if (word === 'sv') collect(group, (text) => addLine(this.describeProperty(text)));
    else if (word === 'objclass') collect(group, (text) => addLine(describeObject(text.trim())));
    else if (word === 'ffl') collect(group, (text) => this.form.entries.push(text));
    else if (word === 'fldinst') this.startField(group);
    else if (word === 'annotation') group.aside = { kind: 'Comment', author: this.latest.atnauthor };
    else if (word === 'footnote') this.startNote(group);
    else if (word === 'shptxt') this.startStory(group, story.boxes);
    else if (/^(header|footer)[lrf]?$/.test(word))
      this.startStory(group, this.appendices[word.slice(0, 6) as Appendix]);
    else this.otherWords.add(word);
    return !this.otherWords.has(word);
  }

  /** The RTF of the notes, headers and footers, each kind after its mark. */
  writeAppendices(): string {
    const writeMark = (text: string) => `{\\pard ${this.cues.encode([{ role: 'mark', text }])}\\par}`;
    return APPENDICES.map((kind) => writeMark(kind) + this.appendices[kind].join('')).join('');
  }

  /** A shape's description, or the text that it draws as WordArt. */
  private describeProperty(value: string): string {
    const name = this.latest.sn.trim();
    return name === 'wzDescription' ? labelled('Image', value) : name === 'gtextUNICODE' ? value : '';
  }

  private startField(group: Group): void {
    const isInCode = group.take !== undefined;
    this.form = { chosen: NOT_CHOSEN, usual: 0, entries: [] };
    collect(group, (code) => isInCode || addField(group.story.pieces, code, this.getLook(group), this.form));
  }

  private startNote(group: Group): void {
    const kind = /^\s*\\ftnalt/.test(this.tokens.source.slice(this.tokens.at, this.tokens.at + 12))
      ? 'endnotes'
      : 'footnotes';
    const { reference, label } = this.cues.addNote(kind, this.getLook(group));
    group.story.pieces.push(reference);
    this.appendices[kind].push(`{\\pard ${label}\\par}`);
    this.startStory(group, this.appendices[kind]);
    group.format = { ...group.format, shift: undefined };
  }

  private startStory(group: Group, finished: string[]): void {
    const story = new Story(this.cues);
    Object.assign(group, { story, take: undefined, onEnd: () => finished.push(story.finish()) });
  }
}

/** LibreOffice's styles of headings have no level other than that in their names. */
const markHeadings = (styles: string): string =>
  styles.replace(/(?<= )(?:heading ([1-9])|title);/gi, (name, level = 1) => `\\outlinelevel${level - 1} ${name}`);

/** Gathers a group's text, and hands it over at the group's end. */
function collect(group: Group, use: (text: string) => unknown): void {
  let gathered = '';
  group.take = (text) => {
    gathered += text;
  };
  group.onEnd = () => use(gathered);
}
