import { readFileSync } from 'node:fs';

export interface Conversion {
  text?: string;
  error?: string;
  /** One for each round. */
  ms: number[];
}

/** Converts the files that the command line names, and prints their text, times and the peak memory as JSON. */
export async function timeConversions(convert: (path: string) => Promise<Omit<Conversion, 'ms'>>): Promise<void> {
  const [rounds, ...paths] = process.argv.slice(2);
  const files = paths.map((path) => ({ path, result: { ms: [] } as Conversion }));
  for (let round = 0; round < Number(rounds); round++) {
    for (const { path, result } of files) {
      const start = performance.now();
      Object.assign(result, await convert(path));
      result.ms.push(performance.now() - start);
    }
  }
  // On Linux, `maxRSS` starts from the parent's size, which `VmHWM` does not.
  const peakKib =
    process.platform === 'linux'
      ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1])
      : process.resourceUsage().maxRSS;
  console.log(JSON.stringify({ results: files.map(({ result }) => result), peakMib: peakKib / 1024 }));
}
