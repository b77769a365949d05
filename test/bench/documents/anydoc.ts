// Converts the given files to anydoc's own Markdown.
import { readFileSync } from 'node:fs';
import { initSync, toMarkdownBytes } from '@firecrawl/anydoc-wasm';
import { installedWasm, WASM_FILES } from '../../../functions/documents/wasm.js';
import { timeConversions } from './timing.js';

initSync({ module: readFileSync(installedWasm(WASM_FILES.other)) });

await timeConversions(async (path) => {
  try {
    return { text: toMarkdownBytes(readFileSync(path)) };
  } catch (error) {
    return { error: (error as { code?: string }).code ?? String(error) };
  }
});
