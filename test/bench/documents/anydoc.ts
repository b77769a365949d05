// Converts the given files with anydoc, which is installed for the benchmarks alone.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ANYDOC_PACKAGE } from './sides.js';
import { timeConversions } from './timing.js';

const anydoc: {
  initSync(options: { module: Uint8Array }): void;
  toMarkdownBytes(bytes: Uint8Array): string;
} = await import(pathToFileURL(join(ANYDOC_PACKAGE, 'anydoc_wasm.js')).href);
anydoc.initSync({ module: readFileSync(join(ANYDOC_PACKAGE, 'anydoc_wasm_bg.wasm')) });

await timeConversions(async (path) => {
  try {
    return { text: anydoc.toMarkdownBytes(readFileSync(path)) };
  } catch (error) {
    return { error: (error as { code?: string }).code ?? String(error) };
  }
});
