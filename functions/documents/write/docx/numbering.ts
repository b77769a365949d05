// The library goes through the whole document once for each list that it numbers, so the numbering is written here.
import { writeWordPart } from '../xml-text.js';
import { INDENT } from './page.js';

/** Word has nine levels. A deeper list is still set further in. */
export const DEEPEST_LEVEL = 8;
/** Bullets count nothing, so all such lists share one numbering. */
export const BULLETS_ID = 1;
const BULLET_SIGNS = ['•', '–', '▪'];
const DELIMITERS = ['.', ')'];

function defineLevels(id: number, format: string, writeLabel: (level: number) => string): string {
  const levels = Array.from(
    { length: DEEPEST_LEVEL + 1 },
    (_, level) =>
      `<w:lvl w:ilvl="${level}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${writeLabel(level)}"/><w:lvlJc w:val="left"/><w:pPr><w:ind w:left="${INDENT * (level + 1)}" w:hanging="${INDENT}"/></w:pPr></w:lvl>`,
  );
  return `<w:abstractNum w:abstractNumId="${id}"><w:multiLevelType w:val="multilevel"/>${levels.join('')}</w:abstractNum>`;
}

const DEFINITIONS = [
  defineLevels(0, 'bullet', (level) => BULLET_SIGNS[level % BULLET_SIGNS.length] ?? ''),
  ...DELIMITERS.map((delimiter, at) => defineLevels(at + 1, 'decimal', (level) => `%${level + 1}${delimiter}`)),
].join('');

export class Numberings {
  private readonly counts = [`<w:num w:numId="${BULLETS_ID}"><w:abstractNumId w:val="0"/></w:num>`];

  /** Gives a numbered list a count of its own, so that it never goes on from another's. It returns its id. */
  startCounting(start: number, level: number, delimiter: string): number {
    const id = this.counts.length + 1;
    const restart = `<w:lvlOverride w:ilvl="${level}"><w:startOverride w:val="${start}"/></w:lvlOverride>`;
    const definition = `<w:abstractNumId w:val="${DELIMITERS.indexOf(delimiter) + 1}"/>`;
    this.counts.push(`<w:num w:numId="${id}">${definition}${restart}</w:num>`);
    return id;
  }

  toXml(): string {
    return writeWordPart('numbering', DEFINITIONS + this.counts.join(''));
  }
}
