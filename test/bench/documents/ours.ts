// Converts the given files, and prints each one's text and times as JSON, with this process's peak memory.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { isAfsError } from '../../../common/errors.js';
import { documentText } from '../../../functions/documents/convert.js';

export interface Conversion {
  text?: string;
  error?: string;
  /** One for each round. */
  ms: number[];
}

const [rounds, ...paths] = process.argv.slice(2);
const results: Conversion[] = paths.map(() => ({ ms: [] }));
for (let round = 0; round < Number(rounds); round++) {
  for (const [index, path] of paths.entries()) {
    const start = performance.now();
    try {
      results[index].text = await documentText(readFileSync(path), basename(path));
    } catch (error) {
      if (!isAfsError(error)) throw error;
      results[index].error = error.message;
    }
    results[index].ms.push(performance.now() - start);
  }
}
// On Linux, `maxRSS` starts from the parent's size, which `VmHWM` does not.
const peakKib =
  process.platform === 'linux'
    ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1])
    : process.resourceUsage().maxRSS;
console.log(JSON.stringify({ results, peakMib: peakKib / 1024 }));
