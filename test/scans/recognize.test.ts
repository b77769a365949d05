import { describe, expect, it } from 'vitest';
import { restoreDecimalPoints } from '../../functions/documents/ocr/figures.js';
import { findInkGroups, getWholeBox } from '../../functions/documents/ocr/grey-image.js';
import { findLanguageData, parseLanguages } from '../../functions/documents/ocr/languages.js';
import { recognize } from '../../functions/documents/ocr/recognize.js';
import { photographFromSide, scanLines, shade, tilt } from '../documents/make-scan.js';
import { seededRandom } from '../support/random.js';

const read = async (image) => (await recognize(image, findLanguageData(['eng']))).trim().split('\n');

const LETTER = ['Notice of termination.', 'The lease ends on 31 March 2027.', 'Your deposit of 1,250.00 is returned.'];

describe('a page', async () => {
  const page = await scanLines(LETTER);

  it.each([0, 90, 180, 270, 2, -7, 111])('is read when it is turned by %i degrees', async (degrees) => {
    expect(await read(tilt(page, degrees))).toEqual(LETTER);
  });

  it.each([
    ['a shadow darker than its ink elsewhere', (it, x) => (90 + it * 0.6) * (1 - 0.7 * x)],
    ['faint print', (it) => 170 + it / 3],
    ['light print on a dark ground', (it) => 255 - it * 0.9],
  ])('is read with %s', async (_, change) => {
    expect(await read(shade(page, change))).toEqual(LETTER);
  });
});

it('reads the light pane of a screenshot beside a dark menu that has more words', async () => {
  const menu = Array.from({ length: 12 }, (_, at) => ({ text: 'Archive of invoices', x: 36, y: 775 - 14 * at }));
  const window = await scanLines([...menu, { text: LETTER[1], x: 160, y: 761 }], { width: 400, height: 190 });
  const text = (await read(shade(window, (it, x) => (x < 0.27 ? 230 - 0.75 * it : it)))).join('\n');
  expect([text.includes(LETTER[1]), text.match(/Archive of invoices/g)?.length]).toEqual([true, 12]);
});

describe('a table', () => {
  const ROWS = [
    ['Item', 'Count', 'Paid out', 'Paid in'],
    ['Lantern', '2', '45.00', ''],
    ['Refund', '1', '', '200.00'],
    ['Candles', '7', '-8.50', ''],
    ['Matches', '4', '3.20', ''],
  ];
  const MARKDOWN = [
    '| Item | Count | Paid out | Paid in |',
    '|---|---|---|---|',
    '| Lantern | 2 | 45.00 |',
    '| Refund | 1 |  | 200.00 |',
    '| Candles | 7 | -8.50 |',
    '| Matches | 4 | 3.20 |',
  ];
  const place = (rows, from = 0) =>
    rows.flatMap((row, at) => row.map((text, column) => ({ text, x: 50 + 70 * column, y: 760 - 20 * (at + from) })));
  const size = { width: 320, height: 140 };

  it('keeps each figure under its heading, also one that stands alone', async () => {
    expect(await read(tilt(await scanLines(place(ROWS), size), 1))).toEqual(MARKDOWN);
  });

  it('is read with rules, and a heading that is white on a dark band', async () => {
    const across = [0, 1, 2, 3, 4, 5].map((at) => `45 ${774 - 20 * at} m 325 ${774 - 20 * at} l S`);
    const down = [0, 1, 2, 3, 4].map((at) => `${45 + 70 * at} 674 m ${45 + 70 * at} 774 l S`);
    const heading = place([ROWS[0]]).map(({ text, x, y }) => `BT /Latin 10 Tf ${x} ${y} Td (${text}) Tj ET`);
    const drawing = ['0.6 w', ...across, ...down, '0.2 g 45 754 280 20 re f 1 g', ...heading].join('\n');
    expect(await read(await scanLines(place(ROWS.slice(1), 1), { ...size, drawing }))).toEqual(MARKDOWN);
  });

  it('keeps its rows in a photo that was taken from one side', async () => {
    expect(await read(tilt(photographFromSide(await scanLines(place(ROWS), size), 0.2), 3))).toEqual(MARKDOWN);
  });
});

it.each([
  ['33.41', '3341', '12.50', '33.41'],
  ['1,233.41', '1,23341', '12.50', '1,233.41'],
  ['140,5%', '1405%', '12,50', '140,5%'],
  ['3341', '3341', '12.50', '3341'],
  ['3,341', '3341', '12.50', '3341'],
  ['33-41', '3341', '12.50', '3341'],
])('finds in the ink of %s whether %s has lost a decimal point', async (printed, text, other, expected) => {
  const image = await scanLines([{ text: printed, size: 20, y: 760 }], { height: 50 });
  const [ink] = findInkGroups(image, getWholeBox(image), image.width);
  const words = [
    { ...ink, text },
    { ...ink, text: other },
  ];
  expect(restoreDecimalPoints(image, [{ words }])[0].words[0].text).toBe(expected);
});

it('marks words that a line strikes out, and not those that it underlines', async () => {
  const drawing = '0.5 w 49 769 m 190 769 l S 49 750 m 190 750 l S';
  const lines = await read(
    await scanLines(['Animals are allowed in the garden.', 'Bicycles are allowed inside.', LETTER[1]], { drawing }),
  );
  expect(lines).toEqual([expect.stringMatching(/^~~.*allowed/), 'Bicycles are allowed inside.', LETTER[1]]);
});

it.each([
  ['a blank page', () => 250],
  ['specks', (random) => (random() < 0.02 ? 0 : 255)],
  ['grain', (random) => 255 * random()],
  ['stripes and rings', (_, x, y) => 128 + 127 * Math.sin(90 * x) * Math.cos(400 * (x * x + y * y))],
])('gives no text for %s', async (_, paint) => {
  const random = seededRandom(1);
  const image = shade({ pixels: new Uint8Array(800 * 600), width: 800, height: 600 }, (_, x, y) => paint(random, x, y));
  expect(await read(image)).toEqual(['']);
});

it('takes languages by their codes, and names one that is not installed', () => {
  expect([undefined, 'eng+chi_sim', 'DEU, eng', ['none']].map(parseLanguages)).toEqual([
    ['eng'],
    ['eng', 'chi_sim'],
    ['deu', 'eng'],
    [],
  ]);
  for (const wrong of ['../eng', 'german', 'eng,none', 'a,b']) expect(() => parseLanguages(wrong)).toThrow('not valid');
  expect(() => findLanguageData(['eng', 'cym'])).toThrow('npm install @tesseract.js-data/cym');
});
