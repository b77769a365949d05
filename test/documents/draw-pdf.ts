// Pages that are written as drawing operators, in Courier at 10 points, whose every glyph is 6 points wide.
import { linesIn } from './convert.js';
import { makePdf, type PageSpec } from './make-pdf.js';

const font = (name: string, more = '') => `<< /Type /Font /Subtype /Type1 /BaseFont /${name} ${more} >>`;
const layer = (state: string) => `<< /Type /OCG /Name (${state}) /Usage << /View << /ViewState /${state} >> >> >>`;

export const RESOURCES = `/Resources << /Properties << /On ${layer('ON')} /Off ${layer('OFF')} >>
  /ExtGState << /Faint << /ca 0.3 >> /Multiply << /BM /Multiply >> >>
  /Font << /Plain ${font('Courier', '/Encoding /WinAnsiEncoding')} /Bold ${font('Courier-Bold')} /Any 4 0 R
    /Symbol ${font('Symbol')} /Dingbats ${font('ZapfDingbats')}
    /Wingdings ${font('Wingdings-Regular', '/Encoding /WinAnsiEncoding')} >> >>`;

/** `state` has operators that hold for this text alone, such as a colour or another font. */
export const show = (text: string, x: number, y = 700, state = ''): string =>
  `q BT /Plain 10 Tf ${x} ${y} Td ${state} (${text}) Tj ET Q`;

export const rule = (x: number, y: number, toX: number, toY = y): string => `0.5 w ${x} ${y} m ${toX} ${toY} l S`;

/** A filled box around a line of text at the height 700. `grey` is 0 for black and 1 for white. */
export const box = (x: number, width: number, grey: number, state = ''): string =>
  `q ${state} ${grey} g ${x} 696 ${width} 14 re f Q`;

export const drawPdf = (operators: string[], page: PageSpec = {}): Buffer =>
  makePdf([{ ...page, drawing: operators.join('\n'), entries: `${RESOURCES} ${page.entries ?? ''}` }]);

/** The page's lines, without its mark. */
export const readDrawn = async (operators: string[], page?: PageSpec): Promise<string[]> =>
  (await linesIn(drawPdf(operators, page))).slice(1);
