import { describe, expect, it } from 'vitest';
import { readPage } from '../../functions/documents/convert.js';
import { ARABIC, CHINESE, linesIn } from './convert.js';
import { inspectImage, RED } from './make-image.js';
import { makePdf, type PageSpec, type Placed, pdfString, SCANNED_PAGE } from './make-pdf.js';

const pageLines = async (page: Placed[] | PageSpec) => (await linesIn(makePdf([page]))).slice(1);

describe("a PDF's text", () => {
  it('has marks, headings and lists, and Chinese and Arabic in reading order', async () => {
    const pdf = makePdf([[{ text: 'Terms', size: 20 }, 'Payment is due *now*.', '•item'], [CHINESE], [ARABIC]]);
    expect(await linesIn(pdf)).toEqual([
      '[page 1]',
      '# Terms',
      'Payment is due *now*.',
      '- item',
      '[page 2]',
      CHINESE,
      '[page 3]',
      ARABIC,
    ]);
  });

  it('keeps Latin words, numbers and brackets in order inside an Arabic line', async () => {
    const pieces = [
      ['(ألف)', 50],
      ['1,250.50', 105],
      ['بمبلغ', 150],
      ['Bank Alpha', 205],
      ['الدفع عبر', 262],
    ] as const;
    expect(await pageLines(pieces.map(([text, x]) => ({ text, x, y: 700 })))).toEqual([
      'الدفع عبر Bank Alpha بمبلغ 1,250.50 (ألف)',
    ]);
  });

  it('puts a vowel sign that is drawn on its own after its letter', async () => {
    const pieces = [
      ['\u064bا', 51, 704],
      ['ثلاثون يوم', 60, 700],
    ] as const;
    expect(await pageLines(pieces.map(([text, x, y]) => ({ text, x, y })))).toEqual(['ثلاثون يومًا']);
  });

  it('spells out ligatures, and gives Chinese characters for the radicals that look the same', async () => {
    expect(await pageLines(['eﬃcient ﬁle', '⽂⼈'])).toEqual(['efficient file', '文人']);
  });

  it('joins the lines of a sentence, so that a phrase or a Chinese word is found across them', async () => {
    const english = ['Either party may end this agreement by giving written', 'notice to the other.', 'Next.'];
    expect(await pageLines(english)).toEqual([`${english[0]} ${english[1]}`, 'Next.']);
    expect(await pageLines([`${CHINESE}任何一方不得解`, '除合同。'])).toEqual([`${CHINESE}任何一方不得解除合同。`]);
  });

  it('mends hyphenated words, and gives both spellings where the document does not show which is right', async () => {
    const lines = [
      'On termination a third-party pays.',
      'The termi-',
      'nation of a third-',
      'party or non-',
      'EU long-',
      'term lease.',
    ];
    expect(await pageLines(lines)).toEqual([
      lines[0],
      'The termination of a third-party or non-EU longterm lease.',
      'Hyphenated at line ends: long-term',
    ]);
  });

  it('reads a table of single digits by rows, and keeps a superscript on its line', async () => {
    const digits = [...'123456789'].map((text, at) => ({
      text,
      x: 50 + 100 * (at % 3),
      y: 700 - 14 * Math.floor(at / 3),
    }));
    expect(await pageLines(digits)).toEqual(['| 1 | 2 | 3 |', '|---|---|---|', '| 4 | 5 | 6 |', '| 7 | 8 | 9 |']);
    const raised = [
      { text: 'Fee', y: 700 },
      { text: '2', x: 70, y: 704, size: 7 },
      { text: 'applies', x: 78, y: 700 },
    ];
    expect(await pageLines(raised)).toEqual(['Fee 2 applies']);
  });

  it('has comments, text boxes, links and form fields, but no password', async () => {
    const annotations = [
      `/Subtype /Highlight /T (Legal) /Contents ${pdfString(CHINESE)}`,
      '/Subtype /FreeText /Contents (Draft)',
      '/Subtype /Link /A << /S /URI /URI (https://example.com/terms) >>',
      `/Subtype /Widget /FT /Tx /T (f1) /TU (Full name) /V ${pdfString(ARABIC)}`,
      '/Subtype /Widget /FT /Btn /T (Agreed) /V /Yes /AS /Yes /AP << /N << /Yes 3 0 R >> >>',
      '/Subtype /Widget /FT /Tx /T (Date)',
      '/Subtype /Widget /FT /Tx /Ff 8192 /T (PIN) /V (1234)',
    ];
    expect(await pageLines({ lines: ['Form'], annotations })).toEqual([
      'Form',
      `> Comment by Legal: ${CHINESE}`,
      'Text box: Draft',
      'Link: https://example.com/terms',
      `Field Full name: ${ARABIC}`,
      'Field Agreed: ☒',
      'Field Date: (empty)',
    ]);
  });
});

describe("a PDF's page", () => {
  it('comes as text and as an upright image in the right colours', async () => {
    const pdf = makePdf([['One'], { lines: ['Two'], drawing: '1 0 0 rg 0 0 200 200 re f', entries: '/Rotate 90' }]);
    const { text, image, pageCount } = await readPage(pdf, 'a.pdf', 2);
    expect([text, pageCount]).toEqual(['[page 2]\nTwo\n', 2]);
    expect(inspectImage(image.bytes, 0.1, 0.1)).toEqual({
      mediaType: image.mediaType,
      width: 1568,
      height: 1212,
      colour: RED,
    });
  });

  it('can be read from a scan, and at any size of paper', async () => {
    const { text, image } = await readPage(
      makePdf([{ ...SCANNED_PAGE, entries: '/MediaBox [0 0 14400 1]' }]),
      'a.pdf',
      1,
    );
    expect(text).toContain('(Scan ');
    expect([image.width, image.height]).toEqual([1568, 1]);
  });

  it.each([0, 3, 1.5])('is refused as page %s of two', async (page) => {
    await expect(readPage(makePdf([['a'], ['b']]), 'a.pdf', page)).rejects.toMatchObject({
      code: 'invalid_request',
      message: `The file "a.pdf" has no page ${page}. Its pages are 1 to 2.`,
    });
  });
});
