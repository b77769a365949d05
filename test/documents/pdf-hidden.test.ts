import { describe, expect, it } from 'vitest';
import { box, readDrawn, show } from './draw-pdf.js';
import { SCANNED_PAGE } from './make-pdf.js';

const SCAN = SCANNED_PAGE.drawing as string;
const inLayer = (name: string, operators: string) => `/OC /${name} BDC ${operators} EMC`;

/** `Pets are not allowed`, of which `not` is drawn by the given operators. */
const readSentence = (not: string[]) => readDrawn([show('Pets are', 50), ...not, show('allowed', 128)]);
const not = (state = '') => show('not', 104, 700, state);

describe('text that a PDF hides', () => {
  it.each([
    ['invisible', [not('3 Tr')]],
    ['white on white', [not('1 g')]],
    ['black on black', [box(102, 22, 0), not()]],
    ['under a white box', [not(), box(102, 22, 1)]],
    ['under a black box', [not(), box(102, 22, 0)]],
    ['in a layer that is off', [inLayer('Off', not())]],
    ['clipped away', [`q 0 0 9 9 re W n ${not()} Q`]],
    ['off the page', [show('not', 700)]],
  ])('leaves the sentence when it is %s', async (_, operators) => {
    expect(await readSentence(operators)).toEqual(['Pets are allowed', '> Hidden text: not']);
  });

  it('includes what is outside the crop box, on a turned page too', async () => {
    const page = { entries: '/CropBox [20 600 300 792] /Rotate 270' };
    expect(await readDrawn([show('Shown', 50), show('White', 50, 650, '1 g'), show('Cropped', 50, 100)], page)).toEqual(
      ['Shown', '> Hidden text: White Cropped'],
    );
  });

  it('may be some words of a line, with others written over them', async () => {
    expect(await readDrawn([show('Total 100', 50), box(85, 20, 1), show('150', 86)])).toEqual([
      'Total 150',
      '> Hidden text: 100',
    ]);
    expect(await readDrawn([show('Sold to Acme Ltd, Paris', 50), box(98, 48, 0)])).toEqual([
      'Sold to , Paris',
      '> Hidden text: Acme Ltd',
    ]);
  });

  it.each([
    ['white on black', [box(102, 22, 0), not('1 g')]],
    ['white on a picture', [SCAN, not('1 g')]],
    ['white with an outline', [not('1 g 2 Tr')]],
    ['pale', [not('0.9 g')]],
    ['under a see-through box', [not(), box(102, 22, 0.5, '/Faint gs')]],
    ["under a highlighter's box", [not(), box(102, 22, 0.8, '/Multiply gs')]],
    ['under a box that is clipped away', [not(), box(102, 22, 1, '0 0 9 9 re W n')]],
    ['clipped in part', [`q 0 0 115 792 re W n ${not()} Q`]],
    ['covered and drawn again', [not(), box(102, 22, 1), not()]],
    ['over a white shadow', [not('1 g'), not()]],
    ['in a layer that is on', [inLayer('On', not())]],
  ])('is not text that is %s', async (_, operators) => {
    expect((await readSentence(operators)).filter((line) => !line.startsWith('('))).toEqual(['Pets are not allowed']);
  });

  it.each([
    ['a black box', [box(102, 22, 0)], []],
    ['a white box', [box(102, 22, 1)], []],
    ['a box that was added in a reader', [], ['/Subtype /Square /Rect [102 695 124 712] /IC [0 0 0]']],
  ])("includes a scan's recognised words under %s", async (_, cover, annotations) => {
    const sentence = (state: string) => show('Pets are not allowed', 50, 700, state);
    for (const scan of [
      [SCAN, sentence('3 Tr')],
      [sentence(''), SCAN],
    ]) {
      const lines = await readDrawn([...scan, ...cover], { annotations });
      expect(lines.slice(-2)).toEqual(['Pets are allowed', '> Hidden text: not']);
    }
  });

  it.each(['/Faint gs', '/Multiply gs'])("is not a scan's recognised text under a box drawn with %s", async (state) => {
    expect((await readDrawn([SCAN, not('3 Tr'), box(102, 22, 0.8, state)])).at(-1)).toBe('not');
  });

  it("is not a scan's recognised text, over the picture or under it", async () => {
    const stamp = show('Received', 50, 600);
    expect((await readDrawn([SCAN, not('3 Tr'), stamp])).slice(-2)).toEqual(['not', 'Received']);
    expect((await readDrawn([not(), box(102, 22, 1), SCAN, stamp])).slice(-2)).toEqual(['not', 'Received']);
  });
});
