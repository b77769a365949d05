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
