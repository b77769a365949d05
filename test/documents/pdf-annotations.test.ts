import { describe, expect, it } from 'vitest';
import { readDrawn, show } from './draw-pdf.js';

const readWith = async (...annotations: string[]) => (await readDrawn([show('Form', 50)], { annotations })).slice(1);
const OPTIONS = '/Opt [[(DE) (Germany)] [(FR) (France)] [(IT) (Italy)]]';

describe("a PDF's annotations", () => {
  it('say who proposes to strike out and to insert what', async () => {
    const annotations = [
      '/Subtype /StrikeOut /T (Legal) /Contents (Too short) /QuadPoints [92 709 104 709 92 697 104 697]',
      '/Subtype /Caret /T (Legal) /Contents (60) /Rect [101 696 107 703]',
    ];
    expect(await readDrawn([show('due in 30 days.', 50), show('Or in 90 days.', 50, 688)], { annotations })).toEqual([
      'due in ~~30~~ days.',
      'Or in 90 days.',
      '> Tracked change (not accepted) by Legal: deletes "30"',
      '> Comment by Legal: Too short',
      '> Tracked change (not accepted) by Legal: inserts "60" after "due in 30"',
    ]);
  });

  it("give a stamp's words", async () => {
    expect(await readWith('/Subtype /Stamp /Name /NotApproved /T (Finance)', '/Subtype /Stamp /Name /x81f')).toEqual([
      '> Stamp by Finance: Not Approved',
    ]);
  });

  it('are told apart when they are hidden, and left out when they are empty too', async () => {
    expect(
      await readWith(
        '/Subtype /Widget /F 2 /FT /Tx /T (Margin) /V (40)',
        '/Subtype /Widget /F 2 /FT /Tx /T (Spare)',
        '/Subtype /FreeText /F 32 /Contents (Copy)',
      ),
    ).toEqual(['> Hidden text: Field Margin: 40', '> Hidden text: Text box: Copy']);
  });
});

describe('a mark that is drawn on a PDF in a reader', () => {
  // `not` stands from 104 to 122, on the baseline 700.
  const readMarked = (mark: string, text = 'Pets are not allowed') =>
    readDrawn([show(text, 50), show('in the flat.', 50, 660)], { annotations: [`/T (Legal) /C [1 0 0] ${mark}`] });
  const pen = (...strokes: string[]) => `/Subtype /Ink /Rect [40 650 200 720] /InkList [[${strokes.join('] [')}]]`;
  const line = (ends: string) => `/Subtype /Line /Rect [40 650 200 720] /L [${ends}]`;

  it.each([
    ['a line', line('104 703 122 703')],
    ['a slanted line', line('104 699 122 708')],
    ['a pen that wavers and overshoots', pen('93 703 108 704.5 116 703 133 704')],
    ['a pen that stops early', pen('105 703 116 704')],
    ['a scribble from side to side', pen('104 706 122 705 104 704 122 702 104 701')],
    ['a scribble up and down', pen('104 700 107 707 110 700 113 707 116 700 119 707 120 700 122 707')],
    ['a pen, beside a scrawl', pen('180 700 185 710 190 700 182 704', '122 703 104 703')],
  ])('crosses words out if it is %s', async (_, mark) => {
    expect(await readMarked(mark)).toEqual([
      'Pets are ~~not~~ allowed',
      'in the flat.',
      '> Tracked change (not accepted) by Legal: deletes "not"',
    ]);
  });

  it('crosses out several words, or one of two choices', async () => {
    expect((await readMarked(line('80 703 122 703')))[0]).toBe('Pets ~~are not~~ allowed');
    expect((await readMarked(line('104 703 122 703'), 'Pets are yes/no'))[0]).toBe('Pets are ~~yes~~/no');
  });

  it.each([
    ['an underline', pen('103 698 113 699.5 122 698')],
    ['a ring', pen('102 704 106 710 120 710 124 704 120 697 106 697 102 704')],
    ['a ring that goes round twice', pen('102 704 106 709 120 709 124 704 120 698 106 698 '.repeat(2))],
    ['a scribble under them', pen('104 699 122 698.5 104 698 122 697 104 696')],
    ['a tick', pen('104 704 109 698 122 710')],
    ['a highlighter', `${pen('104 703 122 703')} /CA 0.4 /BS << /W 12 >>`],
    ['a line that points from afar', line('60 660 150 745')],
    ['a line that is hidden', `${line('104 703 122 703')} /F 2`],
    ['a frame', '/Subtype /Square /Rect [102 695 124 712]'],
    ['a see-through box', '/Subtype /Square /Rect [102 695 124 712] /IC [1 1 0] /CA 0.4'],
  ])('leaves the words alone if it is %s', async (_, mark) => {
    expect(await readMarked(mark)).toEqual(['Pets are not allowed', 'in the flat.']);
  });

  it('keeps its comment', async () => {
    expect((await readMarked(`${line('190 650 190 720')} /Contents (Why?)`)).at(-1)).toBe('> Comment by Legal: Why?');
  });

  it.each([
    ['white', '1 1 1'],
    ['black', '0 0 0'],
  ])('hides the words under it if it is a %s box', async (_, colour) => {
    expect(await readMarked(`/Subtype /Square /Rect [102 695 124 712] /IC [${colour}] /BS << /W 0 >>`)).toEqual([
      'Pets are allowed',
      'in the flat.',
      '> Hidden text: not',
    ]);
  });
});

describe("a PDF's form field", () => {
  it.each([
    ["a drop-down's label", `/FT /Ch /Ff 131072 ${OPTIONS} /V (FR)`, 'France'],
    ['what was typed into a drop-down', `/FT /Ch /Ff 393216 ${OPTIONS} /V (Spain)`, 'Spain'],
    ['each label that is chosen in a list', `/FT /Ch /Ff 2097152 ${OPTIONS} /V [(DE) (IT)]`, 'Germany, Italy'],
    [
      'a percentage as it shows',
      '/FT /Tx /V (0.07) /AA << /F << /S /JavaScript /JS (AFPercent_Format(0, 0)) >> >>',
      '7%',
    ],
    ['that it is signed', '/FT /Sig /V << /Type /Sig >>', '(signed)'],
    ['that it is not signed', '/FT /Sig', '(empty)'],
  ])('gives %s', async (_, entries, value) => {
    expect(await readWith(`/Subtype /Widget /T (Answer) ${entries}`)).toEqual([`Field Answer: ${value}`]);
  });

  it('shows beside its printed label whether it is ticked', async () => {
    const button = (name: string, x: number, state: string) =>
      `/Subtype /Widget /FT /Btn /Ff 32768 /T (r) /AS /${state} /AP << /N << /${name} 3 0 R >> >> /Rect [${x} 698 ${x + 10} 708]`;
    const annotations = [button('c0', 100, 'Off'), button('c1', 140, 'c1')];
    const [line] = await readDrawn([show('Smoker:', 50), show('Yes', 114), show('No', 154)], { annotations });
    expect(line).toBe('Smoker: ☐ Yes ☒ No');
  });
});
