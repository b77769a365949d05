// Seeded documents of every format. Each is written as OpenDocument, and saved by LibreOffice in its own format.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { convertWithLibreOffice } from '../../../documents/formats/libreoffice.js';
import { box, cell, frame, list, makeOdf, p, row, table } from '../../../documents/formats/make-odf.js';
import { makeXlsb } from '../../../documents/formats/make-xlsb.js';
import { type Dice, makeDice } from '../tables/dice.js';

export const SOURCES = {
  doc: 'odt',
  odt: 'odt',
  rtf: 'odt',
  epub: 'odt',
  xls: 'ods',
  xlsb: 'ods',
  ods: 'ods',
  ppt: 'odp',
  odp: 'odp',
};
export type Format = keyof typeof SOURCES;

const SYLLABLES = ['ba ce di fo gu ha ke li mo nu pa re si to vu zä ño', 'ба ве ги до жу за ке ли мо ну'].map((it) =>
  it.split(' '),
);
/** At the usual size. A section is about a page. */
const [SECTIONS, ROWS, SLIDES] = [50, 2000, 30];

const repeat = <Item>(count: number, make: (at: number) => Item): Item[] =>
  Array.from({ length: count }, (_, at) => make(at));

function makeWords(dice: Dice, count: number): string {
  const syllables = SYLLABLES[Number(dice.chance(0.2))];
  return repeat(count, () => repeat(dice.between(2, 4), () => dice.pick(syllables)).join('')).join(' ');
}

const makeTable = (dice: Dice) =>
  table(
    3,
    repeat(5, () => row([makeWords(dice, 2), makeWords(dice, 1), String(dice.between(1, 99_999))])),
  );
const makeList = (dice: Dice) => list(repeat(4, () => p(makeWords(dice, 7))));
const makeRows = (dice: Dice, size: number) =>
  repeat(ROWS * size, () => [...repeat(3, () => makeWords(dice, 2)), ...repeat(7, () => dice.between(1, 999_999))]);

function makeSection(dice: Dice): string {
  const note = `<text:note text:note-class="footnote"><text:note-citation/><text:note-body>${p(makeWords(dice, 9))}</text:note-body></text:note>`;
  const paragraphs = repeat(5, (at) => p(makeWords(dice, 60) + (at === 0 ? note : '')));
  return `<text:h text:outline-level="1">${makeWords(dice, 3)}</text:h>${paragraphs.join('')}${makeList(dice)}${makeTable(dice)}`;
}

function makeSource(kind: string, dice: Dice, size: number): Buffer {
  if (kind === 'odt') return makeOdf('text', repeat(SECTIONS * size, () => makeSection(dice)).join(''));
  if (kind === 'ods') {
    const writeCell = (it: string | number) =>
      typeof it === 'string' ? it : cell(String(it), `office:value-type="float" office:value="${it}"`);
    return makeOdf(
      'spreadsheet',
      table(
        10,
        makeRows(dice, size).map((cells) => row(cells.map(writeCell))),
        'table:name="Data"',
      ),
    );
  }
  const makeSlide = () =>
    frame(1, box(p(makeWords(dice, 4)))) + frame(4, box(makeList(dice))) + frame(10, makeTable(dice));
  return makeOdf('presentation', repeat(SLIDES * size, () => `<draw:page>${makeSlide()}</draw:page>`).join(''));
}

/** Gives the path of the document, and that of the file which it was saved from. `size` is a multiple of the usual. */
export function makeDocument(
  format: Format,
  seed: number,
  size: number,
  scratch: string,
): { path: string; source: string } {
  const name = `${format}-${seed}-${size}`;
  const [path, source] = [join(scratch, `${name}.${format}`), join(scratch, 'sources', `${name}.${SOURCES[format]}`)];
  mkdirSync(join(scratch, 'sources'), { recursive: true });
  writeFileSync(source, makeSource(SOURCES[format], makeDice(seed), size));
  // LibreOffice reads XLSB, but cannot write it.
  if (format === 'xlsb') writeFileSync(path, makeXlsb([{ name: 'Data', rows: makeRows(makeDice(seed), size) }]));
  else convertWithLibreOffice([source], format, scratch);
  return { path, source };
}
