// White text with and without a colour behind it. `freeze.ts` has LibreOffice save it as DOC and PPT.
import { box, cell, frame, makeOdf, p, row, span, style, table } from './make-odf.js';

const WHITE = style('white', 'text', '<style:text-properties fo:color="#ffffff"/>');
const BLUE = 'fo:background-color="#102060"';
const white = (text: string) => span('white', text);

export const makeWhiteText = (pageColor = 'transparent'): Buffer =>
  makeOdf(
    'text',
    [
      p(`The price${white(' (offer less)')} is${white(' ')}firm.`),
      `<text:p text:style-name="band">${white('On a band')}</text:p>`,
      p(span('marked', 'On a highlight')),
      table(2, [row([cell(white('On a cell'), 'table:style-name="dark"'), 'Fee']), row(['Basic', '5'])]),
    ].join(''),
    {
      styles: [
        WHITE,
        style('marked', 'text', `<style:text-properties fo:color="#ffffff" ${BLUE}/>`),
        style('band', 'paragraph', `<style:paragraph-properties ${BLUE}/>`),
        style('dark', 'table-cell', `<style:table-cell-properties ${BLUE}/>`),
        `<style:page-layout style:name="page"><style:page-layout-properties fo:background-color="${pageColor}"/></style:page-layout>`,
      ].join(''),
      masters: '<style:master-page style:name="Standard" style:page-layout-name="page"/>',
    },
  );

const FILL = 'draw:fill="solid" draw:fill-color="#102060"';
const textBox = (content: string, name = 'clear') => frame(1, box(p(content)), `draw:style-name="${name}"`);
const slide = (shapes: string, attributes = '') =>
  `<draw:page draw:master-page-name="Default" ${attributes}>${shapes}</draw:page>`;

export const makeWhiteSlides = (): Buffer =>
  makeOdf(
    'presentation',
    [
      slide(textBox(`Hire${white(' at once')}`)),
      slide(textBox(white('On a fill'), 'filled')),
      slide(textBox('Band', 'filled') + textBox(white('On a shape'))),
      slide(textBox(white('On a background')), 'draw:style-name="night"'),
    ].join(''),
    {
      styles: [
        WHITE,
        style('clear', 'graphic', '<style:graphic-properties draw:fill="none"/>'),
        style('filled', 'graphic', `<style:graphic-properties ${FILL}/>`),
        style('night', 'drawing-page', `<style:drawing-page-properties ${FILL}/>`),
      ].join(''),
      masters: '<style:master-page style:name="Default"/>',
    },
  );
