import type { ILevelsOptions } from 'docx';
import type { DocxContext } from './context.js';
import { INDENT } from './page.js';

/** Word has nine levels. A deeper list is still set further in. */
export const DEEPEST_LEVEL = 8;
const BULLET_SIGNS = ['•', '–', '▪'];

const listLevels = (deepest: number, describe: (level: number) => Partial<ILevelsOptions>): ILevelsOptions[] =>
  Array.from({ length: deepest + 1 }, (_, level) => ({
    level,
    alignment: 'left',
    style: { paragraph: { indent: { left: INDENT * (level + 1), hanging: INDENT } } },
    ...describe(level),
  }));

/** Bullets count nothing, so all such lists share one definition. */
export const BULLETS = {
  reference: 'bullets',
  levels: listLevels(DEEPEST_LEVEL, (level) => ({ format: 'bullet', text: BULLET_SIGNS[level % BULLET_SIGNS.length] })),
};

/** Defines a count of its own for a numbered list, so that it never goes on from another's. It gives its reference. */
export function startCounting(start: number, level: number, delimiter: string, { numberings }: DocxContext): string {
  const reference = `list${numberings.length}`;
  const levels = listLevels(level, (at) => ({ format: 'decimal', text: `%${at + 1}${delimiter}`, start }));
  numberings.push({ reference, levels });
  return reference;
}
