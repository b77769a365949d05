import { describe, expect, it } from 'vitest';
import { oneLine } from '../../functions/documents/markdown.js';
import { readPageObjects } from '../../functions/documents/pdf/page-objects.js';
import { readPageText } from '../../functions/documents/pdf/page-text.js';
import { withPdf } from '../../functions/documents/pdf/pdfium.js';
import { linesIn } from './convert.js';
import { drawPdf, readDrawn, rule, show } from './draw-pdf.js';
import { makePdf, type PageSpec, pdfString } from './make-pdf.js';

const SMALL = '/Plain 6 Tf';

const readLines = (operators: string[], spec?: PageSpec) =>
  withPdf(drawPdf(operators, spec), (pdf) =>
    pdf.withPage(1, (page) => readPageText(pdf, page, readPageObjects(pdf, page)).lines),
  );

const readWords = async (operators: string[], spec?: PageSpec) =>
  (await readLines(operators, spec)).map(({ words }) => words.map(({ text }) => text));

/** Each glyph is a text of its own, as a browser draws it. */
const showEach = (text: string, x: number, step = 6) => [...text].map((glyph, at) => show(glyph, x + step * at));

/** One glyph that stands for any text. */
const showAs = (text: string, x: number, y = 700) =>
  `/Span << /ActualText ${pdfString(text)} >> BDC ${show('x', x, y)} EMC`;

describe("a PDF's words", () => {
  it('each have their own place, size and weight, and a raised one those of its line', async () => {
    const lines = await readLines([show('Net', 50, 700, '/Bold 20 Tf'), show('pay', 100), show('1', 120, 704, SMALL)]);
    expect(lines.flatMap(({ words }) => words)).toMatchObject([
      { text: 'Net', left: 50, right: expect.closeTo(86), baseline: -700, fontSize: 20, isBold: true },
      { text: 'pay', left: 100, right: expect.closeTo(118), baseline: -700, fontSize: 10, isBold: false },
      { text: '1', left: 120, baseline: -700, fontSize: 10 },
    ]);
  });

  it('are parted by wide spacing, by a border and by another baseline, though they are equal', async () => {
    expect(await readWords([show('00', 50, 700, '30 Tc')])).toEqual([['0', '0']]);
    expect(await readWords([show('11', 50), show('11', 62.5), rule(62.2, 690, 62.2, 712)])).toEqual([['11', '11']]);
    expect(await readWords([show('5', 50), show('5', 90, 694)])).toEqual([['5'], ['5']]);
  });

  it('stay whole when they run over a border, are kerned or are spaced out', async () => {
    expect(await readWords([...showEach('Overflow', 50), rule(74, 690, 74, 712)])).toEqual([['Overflow']]);
    expect(await readWords(['BT /Plain 10 Tf 50 700 Td [(A) 120 (V) 120 (A) -40 (IL)] TJ ET'])).toEqual([['AVAIL']]);
    expect(await readWords([show('TERMS 2024', 50, 700, '7 Tc')])).toEqual([['TERMS', '2024']]);
    expect(await readWords(showEach('TERMS OF SALE', 50, 9))).toEqual([['TERMS', 'OF', 'SALE']]);
    expect(await readWords(showEach('ABCDE', 50, 9))).toEqual([[...'ABCDE']]);
  });

  it('are parted by a narrow space that is drawn on its own', async () => {
    expect(await readWords([show('to', 50), show(' ', 62), show('be', 63.2)])).toEqual([['to', 'be']]);
  });

  it('are not parted by a space under a ligature', async () => {
    expect(await readWords([show('De\\256', 50, 700, '/Bold 10 Tf'), show(' cit', 62)])).toEqual([['Deficit']]);
  });

  it('are read once when they are drawn twice, whole or in pieces', async () => {
    const others = [...'abcdef'].map((text, at) => show(text, 50, 600 - 20 * at));
    const lines = await readWords([show('Total 1100', 50), ...others, show('Total 1100', 50.4)]);
    expect(lines.flat().join(' ')).toBe('Total 1100 a b c d e f');
    expect(await readWords([show('54 5', 50), show('.', 62), show('54.5', 50)])).toEqual([['54.5']]);
  });

  it('take in an accent that is drawn on its own', async () => {
    expect(await readDrawn(['BT /Plain 10 Tf 50 700 Td [(f\\250) 600 (ur caf\\264) 600 (e)] TJ ET'])).toEqual([
      'für café',
    ]);
  });

  it('keep the actual text of a ligature in its place, also within a form', async () => {
    const text = (glyphs: string, x: number) => `BT /Latin 10 Tf ${x} 700 Td (${glyphs}) Tj ET`;
    const wrapped = `${text('o', 50)} /Span << /ActualText (ffi) >> BDC ${text('H', 55.6)} EMC ${text('ce', 62.8)}`;
    expect(await linesIn(makePdf([{ drawing: '0.5 0 0 0.5 100 100 cm', wrapped }]))).toEqual(['[page 1]', 'office']);
  });

  it('run downwards in vertical Japanese, but not down a column of cells', async () => {
    const stack = (step: number) => [...'吾輩は猫'].map((text, at) => showAs(text, 50, 700 - step * at));
    expect(await readWords(stack(10))).toEqual([['吾輩は猫']]);
    expect(await readWords(stack(14))).toHaveLength(4);
  });

  it("keep a cell's last hyphen, and are not joined to the next cell by it", async () => {
    const words = await readWords([
      show('non-', 50),
      show('EU', 150, 686),
      show('Grade A-', 250, 686),
      show('Next', 50, 672),
    ]);
    expect(words).toEqual([['non-'], ['EU', 'Grade', 'A-'], ['Next']]);
  });

  it('are not interrupted by a slanted watermark', async () => {
    const watermark = 'q 0.8 g BT /Plain 40 Tf 0.7 0.7 -0.7 0.7 90 700 Tm (DRAFT COPY) Tj ET Q';
    expect(await readDrawn([show('Pets are', 50), watermark, show('allowed.', 104)])).toEqual([
      'Pets are allowed.',
      'DRAFT COPY',
    ]);
  });
});

describe('struck text in a PDF', () => {
  it('is marked by the character, and a phrase as a whole', async () => {
    expect(await readDrawn([show('due in 3060 days', 50), rule(92, 703, 104)])).toEqual(['due in ~~30~~60 days']);
    expect(await readDrawn([show('are not ever due', 50), '74 702.6 48 0.6 re f'])).toEqual(['are ~~not ever~~ due']);
  });

  it('is marked on a page that is turned', async () => {
    const turned = ['0 1 -1 0 800 0 cm', show('due in 3060 days', 50), rule(92, 703, 104)];
    expect(await readDrawn(turned, { entries: '/Rotate 90' })).toEqual(['due in ~~30~~60 days']);
  });

  it.each([
    ['an underline', [rule(50, 698.5, 80)]],
    ["a form's line", [rule(40, 700, 200)]],
    ['a bar over it', [rule(50, 708, 80)]],
    ["a chart's grid line", [rule(20, 703, 400)]],
    ["a cell's border", [rule(47, 703, 83), rule(47, 680, 47, 720), rule(83, 680, 83, 720)]],
    ['a frame that runs behind it as its title', [rule(44, 703, 92), 'q 1 g 47 696 36 14 re f Q']],
    ['a background of stripes', Array.from({ length: 12 }, (_, at) => `q 0.9 g 48 ${697 + at} 34 1 re f Q`)],
  ])('is not seen in %s', async (_, rules) => {
    expect(await readDrawn([...rules, show('12500', 50)])).toEqual(['12500']);
  });
});

describe('raised and lowered text in a PDF', () => {
  it.each([
    ['10', '6', 4, '10^6 each'],
    ['$250', '1', 4, '$250^1 each'],
    ['101', '2', -2, '101_2 each'],
    ['1', 'st', 4, '1st each'],
    ['CO', '2', -2, 'CO2 each'],
  ])('reads %s with %s', async (base, shifted, rise, line) => {
    const text = `BT /Plain 10 Tf 50 700 Td (${base}) Tj ${SMALL} ${rise} Ts (${shifted}) Tj /Plain 10 Tf 0 Ts ( each) Tj ET`;
    expect(await readDrawn([text])).toEqual([line]);
  });

  it("is marked where only the font's own glyph is raised", async () => {
    const font = '/Type /Font /Subtype /Type1 /BaseFont /Times-Roman /Encoding << /Differences [65 /twosuperior] >>';
    const page = {
      drawing: 'BT /Serif 10 Tf 50 700 Td (10A and 102 and 1-2) Tj ET',
      entries: `/Resources << /Font << /Serif << ${font} /ToUnicode STREAM >> >> >>`,
      data: 'begincmap 1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <41> <0032> endbfchar endcmap',
    };
    expect(await linesIn(makePdf([page]))).toEqual(['[page 1]', '10^2 and 102 and 1-2']);
  });

  it('is marked at full size too, and before a number', async () => {
    expect(await readDrawn([show('10', 50), show('6', 62, 704)])).toEqual(['10^6']);
    expect(await readDrawn([show('1', 50, 704, SMALL), show('250 is due', 53.6)])).toEqual(['^1 250 is due']);
  });

  it("is no part of a footnote's first word", async () => {
    expect(await readDrawn([show('1', 50, 704, SMALL), show('Before tax', 53.6)])).toEqual(['1 Before tax']);
  });

  it("is not seen in the words after a paragraph's large first letter", async () => {
    expect(await readLines([show('T', 50, 688, '/Plain 30 Tf'), show('he end', 68)])).toMatchObject([
      {
        words: [
          { text: 'The', fontSize: 10 },
          { text: 'end', fontSize: 10, baseline: -700 },
        ],
      },
    ]);
  });
});

describe("a PDF's characters", () => {
  it.each([
    ['Symbol', 'a\\263\\264\\336', 'α≥×⇒'],
    ['Dingbats', '48', '✔✘'],
    ['Wingdings', '\\374\\376', '✓☑'],
    ['Plain', '\\2555', '-5'],
  ])('are those that the font %s draws', async (font, codes, text) => {
    expect(await readDrawn([show(codes, 50, 700, `/${font} 10 Tf`)])).toEqual([text]);
  });

  it('include emoji, old-style digits and those beyond U+FFFF', async () => {
    expect(await readDrawn([], { lines: ['✅😀𠮷\uf731\uf739'] })).toEqual(['✅😀𠮷19']);
    expect(await readDrawn([show('caf', 50), showAs('é', 68)])).toEqual(['café']);
  });

  it('are those that a search would use, where the font names radicals', async () => {
    expect(await readDrawn([], { lines: ['\u2ed1い\u2ea0話'] })).toEqual(['長い民話']);
    expect(oneLine('\u2e81\u2ec4\u2ee4\u2ef3')).toBe('厂西鬼龟');
  });
});
