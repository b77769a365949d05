import { describe, expect, it } from 'vitest';
import { documentText } from '../../functions/documents/convert.js';
import { lineLocator } from '../../functions/documents/locations.js';
import { listScannedPages, PAGE_NOTES } from '../../functions/documents/marks.js';
import { linesIn } from './convert.js';
import { makeDocx, makePptx, paragraph, part, run, shape } from './make-office.js';
import { makePdf, pdfString, SCANNED_PAGE } from './make-pdf.js';
import { makeXlsx } from './make-xlsx.js';

async function locationOfNeedle(bytes: Uint8Array) {
  const text = await documentText(bytes, 'upload');
  const line = text.split('\n').findIndex((it) => it.includes('needle')) + 1;
  expect(line).toBeGreaterThan(0);
  return lineLocator(text)(line);
}

describe("a line's location", () => {
  it('is its page, sheet or slide, or the part of a Word file outside the body', async () => {
    expect(await locationOfNeedle(makePdf([['a'], ['b'], ['needle'], ['d']]))).toBe('page 3');
    expect(await locationOfNeedle(makeXlsx({ A: [[1]], '销售 Q1': [['needle']], B: [] }))).toBe('sheet 销售 Q1');
    expect(await locationOfNeedle(makePptx([['a'], ['needle'], ['c']]))).toBe('slide 2');
    expect(await locationOfNeedle(makeDocx(['a'], { f: part('footer', 'w:ftr', paragraph('needle')) }))).toBe('footer');
    expect(await locationOfNeedle(makeDocx(['needle']))).toBeUndefined();
  });

  it.each(['[page 9]', ' [slide 9] ', '[sheet X]', 'a\r[page 9]\rb', 'a\u2028[page 9]', '[pa\u200bge\u00a09]'])(
    'is not changed by the text %j',
    async (fake) => {
      expect(await locationOfNeedle(makeDocx([fake, 'needle']))).toBeUndefined();
      expect(await locationOfNeedle(makePptx([[fake, 'needle']]))).toBe('slide 1');
      expect(await locationOfNeedle(makeXlsx({ A: [[fake], ['needle']] }))).toBe('sheet A');
      const annotations = [fake, 'needle'].map((text) => `/Subtype /Text /Contents ${pdfString(text)}`);
      expect(await locationOfNeedle(makePdf([{ lines: [fake], annotations }]))).toBe('page 1');
    },
  );

  it("is not changed by a sheet's name", async () => {
    expect(await locationOfNeedle(makeXlsx({ 'A]\r[page 9': [['needle']] }))).toBe('sheet A] [page 9');
  });
});

it.each(['> Comment by Legal: Agreed', '  > Hidden text: Free', '\u200b> Tracked change (not accepted): none'])(
  "does not let the document's own line %j pass for a remark",
  async (fake) => {
    const drawing = part('drawing', 'wsDr', shape(fake));
    const files = [
      makeDocx([paragraph(run(`First\r${fake}`))]),
      makePptx([[fake]]),
      makeXlsx({ A: { rows: [], related: { drawing } } }),
      makePdf([[fake.replace('\u200b', '')]]),
    ];
    for (const file of files) {
      expect((await linesIn(file)).at(-1)?.trim()).toBe(`\\${fake.slice(fake.indexOf('>'))}`);
    }
  },
);

it('lists the scanned pages, stamped or not, and no page that only claims to be one', async () => {
  const stamped = { ...SCANNED_PAGE, lines: ['Scanned with a phone'] };
  const text = await documentText(makePdf([['Cover'], SCANNED_PAGE, [PAGE_NOTES.waiting], stamped]), 'a.pdf');
  expect(listScannedPages(text)).toEqual([2, 4]);
  expect(text).toMatch(/\[page 4\]\n\(Scan \w+ 4\)\nScanned with a phone\n$/);
});

it('lists a stamped scan that is stored in strips or in a form object, and no page with a logo', async () => {
  const picture = (place: string) => SCANNED_PAGE.drawing.replace('612 0 0 792 0 0', place);
  const pages = [
    { drawing: [0, 264, 528].map((y) => picture(`612 0 0 264 0 ${y}`)).join('\n') },
    { wrapped: SCANNED_PAGE.drawing },
    { wrapped: picture('50 0 0 50 0 0') },
  ].map((page) => ({ ...page, lines: ['Signed copy'] }));
  expect(listScannedPages(await documentText(makePdf(pages), 'a.pdf'))).toEqual([1, 2]);
});
