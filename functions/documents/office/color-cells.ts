// In a status report or a schedule, a table's cell may say everything by its colour. It must not read as empty.
import type { TableCell } from './merged-cells.js';

/** Each is six hexadecimal digits. `ink` is the colour of the cell's text. */
export interface CellColors {
  fill?: string;
  ink?: string;
}

/** Each name, with the angle on the colour wheel at which it ends. */
const HUES = [
  [15, 'red'],
  [48, 'amber'],
  [70, 'yellow'],
  [170, 'green'],
  [260, 'blue'],
  [320, 'purple'],
  [361, 'red'],
] as const;
/** Between the strongest and the weakest of red, green and blue. A paler colour is mostly decoration. */
const LEAST_SPREAD = 60;
const SIGN = /^[●•⬤■◼▪◆]$/;

function nameColor(color = ''): string | undefined {
  const [red = 0, green = 0, blue = 0] = /^[\da-f]{6}$/i.test(color) ? Buffer.from(color, 'hex') : [];
  if (Math.max(red, green, blue) - Math.min(red, green, blue) < LEAST_SPREAD) return undefined;
  const angle = (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI;
  return HUES.find(([end]) => (angle + 360) % 360 < end)?.[1];
}

/**
 * Makes a row's empty cell read `(green)`, and a lone dot `● (red)`. A fill that the row's words have too is a band or a
 * heading, and says nothing.
 */
export function nameColors<Cell extends TableCell>(cells: Cell[], readColors: (cell: Cell) => CellColors): void {
  const wordless = cells.filter(({ text, continues }) => !continues && (!text || SIGN.test(text)));
  let wordedFills: (string | undefined)[] | undefined;
  for (const cell of wordless) {
    const { fill, ink } = readColors(cell);
    const name = nameColor(cell.text ? ink : fill);
    if (!name) continue;
    wordedFills ??= cells.filter(({ text }) => text).map((it) => readColors(it).fill);
    if (cell.text) cell.text += ` (${name})`;
    else if (wordedFills.length > 0 && !wordedFills.includes(fill)) cell.text = `(${name})`;
  }
}
