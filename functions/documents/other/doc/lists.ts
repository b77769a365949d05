// Numbers the lists of a DOC file by the rules of DOCX, into whose elements its tables of lists are turned. The library
// would skip the items in a table, and miscount a level that starts with an item of the level below it.
import { createOutlineReader } from '../../office/docx-outline.js';
import { Styles } from '../../office/docx-styles.js';
import type { XmlElement } from '../../office/xml.js';
import { ByteReader } from '../byte-reader.js';
import { applyChanges } from './properties.js';
import { TABLES, type WordFile } from './word-file.js';

// biome-ignore format: a table
const NUMERAL_STYLES: Record<number, string> = {
  1: 'upperRoman', 2: 'lowerRoman', 3: 'upperLetter', 4: 'lowerLetter', 5: 'ordinal', 6: 'cardinalText', 7: 'ordinalText',
  9: 'chicago', 11: 'japaneseCounting', 18: 'decimalEnclosedCircle', 20: 'aiueoFullWidth', 21: 'irohaFullWidth',
  22: 'decimalZero', 23: 'bullet', 24: 'ganada', 28: 'decimalEnclosedCircleChinese', 30: 'ideographTraditional',
  33: 'taiwaneseCounting', 34: 'ideographLegalTraditional', 35: 'taiwaneseCountingThousand', 37: 'chineseCounting',
  38: 'chineseLegalSimplified', 39: 'chineseCountingThousand', 45: 'hebrew1', 46: 'arabicAlpha', 47: 'hebrew2',
  48: 'arabicAbjad', 58: 'russianLower', 59: 'russianUpper', 255: 'none',
};
const [IS_LEGAL, HAS_OWN_RESTART] = [4, 8];
const [HAS_START, HAS_LEVEL] = [0x10, 0x20];
const FONT = 0x4a4f;
const LEVELS = 9;
const [LANGUAGE_AT, ENGLISH] = [6, 9];

const make = (name: string, attributes: Record<string, string>, ...children: XmlElement[]): XmlElement => ({
  name,
  attributes,
  children,
  text: '',
});
const set = (name: string, value: unknown) => make(name, { val: String(value) });

function readLevel(table: ByteReader, level: number, fonts: string[]): XmlElement {
  const [start, style, flags] = [table.uint32(), table.uint8(), table.uint8()];
  const [characterBytes, paragraphBytes, restart] = [table.skip(18).uint8(), table.uint8(), table.uint8()];
  const changes = table.bytes.subarray(table.skip(1 + paragraphBytes).at, table.skip(characterBytes).at);
  // The characters 0 to 8 stand for the numbers of the levels.
  const pattern = table.text(table.uint16()).replace(/[^\t-\uffff]/g, (it) => `%${it.charCodeAt(0) + 1}`);
  return make(
    'lvl',
    { ilvl: String(level) },
    set('start', start),
    set('numFmt', NUMERAL_STYLES[style] ?? 'decimal'),
    set('lvlText', pattern),
    set('isLgl', (flags & IS_LEGAL) !== 0),
    set('lvlRestart', flags & HAS_OWN_RESTART ? restart : level),
    make('rPr', {}, make('rFonts', { ascii: fonts[applyChanges([changes]).get(FONT) ?? -1] ?? '' })),
  );
}

/** The levels of all the definitions follow their table, and are not counted in its length. */
function readDefinitions(file: WordFile, fonts: string[]): XmlElement[] {
  if (file.openTable('listDefinitions').left === 0) return [];
  const table = new ByteReader(file.tables, file.main.readUInt32LE(TABLES.listDefinitions));
  const heads = table.list(table.uint16(), () => ({ id: table.uint32(), isSimple: table.skip(22).uint16() & 1 }));
  return heads.map(({ id, isSimple }) => {
    const levels = Array.from({ length: isSimple ? 1 : LEVELS }, (_, level) => readLevel(table, level, fonts));
    return make('abstractNum', { abstractNumId: String(id) }, ...levels);
  });
}

/** A list uses a definition, and may give some of its levels another start or another form. */
function readLists(table: ByteReader, fonts: string[]): XmlElement[] {
  const heads = table.list(table.left > 0 ? table.uint32() : 0, () => [table.uint32(), table.skip(8).uint32() & 0xff]);
  const readOverride = () => {
    const [start, flags] = [table.uint32(), table.uint32()];
    const ownStart = flags & HAS_LEVEL ? table.bytes.readUInt32LE(table.at) : start;
    const level = flags & HAS_LEVEL ? [readLevel(table, flags & 15, fonts)] : [];
    return make(
      'lvlOverride',
      { ilvl: String(flags & 15) },
      ...level,
      ...(flags & HAS_START ? [set('startOverride', ownStart)] : []),
    );
  };
  return heads.map(([id, overrides = 0], at) =>
    make('num', { numId: String(at + 1) }, set('abstractNumId', id), ...table.skip(4).list(overrides, readOverride)),
  );
}

/** Gives a function that must be called for each item in order, and gives its number or bullet. */
export function createItemCounter(file: WordFile, fonts: string[]): (list: number, level: number) => string {
  const numbering = [...readDefinitions(file, fonts), ...readLists(file.openTable('lists'), fonts)];
  const readOutline = createOutlineReader(new Styles([]), numbering);
  const language = make('rPr', {}, set('lang', file.main[LANGUAGE_AT] === ENGLISH ? 'en' : 'other'));
  return (list, level) => {
    const properties = make('pPr', {}, make('numPr', {}, set('numId', list), set('ilvl', level)), language);
    return readOutline(make('p', {}, properties)).marker ?? '';
  };
}
