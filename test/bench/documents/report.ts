export const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

export function print(head: string[], rows: unknown[][]): void {
  console.log(`${[head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`);
}

const COMPARISONS = {
  'at least': (measured: number, bar: number) => measured >= bar,
  'at most': (measured: number, bar: number) => measured <= bar,
  above: (measured: number, bar: number) => measured > bar,
};
const bars: string[][] = [];

/** Holds a figure to a bar. One that misses it makes the run fail. */
export function hold(what: string, measured: number, side: keyof typeof COMPARISONS, bar: number, digits = 2): void {
  const met = COMPARISONS[side](measured, bar);
  bars.push([what, measured.toFixed(digits), `${side} ${Number(bar.toFixed(digits))}`, met ? 'met' : 'MISSED']);
  if (!met) process.exitCode = 1;
}

export const printBars = () => print(['', 'Measured', 'Bar', ''], bars);
