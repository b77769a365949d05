import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { formatBytes } from '../../common/limits.js';
import { DOCUMENT_LIMITS } from './limits.js';
import { tooLarge } from './refusals.js';

/** The WebAssembly files that the converters and the query engine load. A bundle has each beside its code, under its base name. */
export const WASM_FILES = {
  pdf: '@hyzyla/pdfium/pdfium.wasm',
  image: '@imagemagick/magick-wasm/magick.wasm',
  other: '@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm',
  ocr: 'tesseract.js-core/tesseract-core-simd-lstm.wasm',
  sql: '@duckdb/duckdb-wasm/dist/duckdb-eh.wasm',
} as const;

/** The Lambda bundle's build defines this. It has no `node_modules/` to look in. */
declare const AFS_BUNDLED: true | undefined;

export const installedWasm = (file: string): string => createRequire(import.meta.url).resolve(file);

export function locateWasm(name: keyof typeof WASM_FILES): string {
  const file = WASM_FILES[name];
  return typeof AFS_BUNDLED === 'undefined'
    ? installedWasm(file)
    : fileURLToPath(new URL(basename(file), import.meta.url));
}

export const readWasm = (name: keyof typeof WASM_FILES): Promise<Buffer<ArrayBuffer>> => readFile(locateWasm(name));

export const compileWasm = async (name: keyof typeof WASM_FILES): Promise<WebAssembly.Module> =>
  WebAssembly.compile(await readWasm(name));

const PAGE_BYTES = 65_536;
const ADVICE = { pdf: 'Split it', image: 'Scale it down', ocr: 'Scan it again' };

/**
 * Runs an engine's synchronous work, and refuses the file if that needs more than `engineBytes`. A header does not
 * tell: a progressive JPEG or a PNG's compressed comments can take a thousand times the file's size.
 */
export function withinEngineMemory<T>(engine: keyof typeof ADVICE, file: Uint8Array, work: () => T): T {
  const engineBytes = DOCUMENT_LIMITS.engineBytes[engine];
  const refusal = tooLarge(
    `needs more than ${formatBytes(engineBytes)} of memory to read, the limit for one file. ${ADVICE[engine]}`,
  );
  return withinWasmMemory(engineBytes - file.length, refusal, work);
}

/**
 * Throws `refusal` if synchronous work grows a WebAssembly memory beyond `maxBytes`. No engine has a setting that covers
 * all its memory, but they all ask for more through `Memory.grow`.
 */
export function withinWasmMemory<T>(maxBytes: number, refusal: Error, work: () => T): T {
  const { prototype } = WebAssembly.Memory;
  const { grow } = prototype;
  let ranOut = false;
  prototype.grow = function (pages) {
    ranOut ||= this.buffer.byteLength + pages * PAGE_BYTES > maxBytes;
    if (ranOut) throw new RangeError('The engine is out of memory.');
    return grow.call(this, pages);
  };
  try {
    const result = work();
    // An engine may go on without what it had no room for.
    if (!ranOut) return result;
  } catch (error) {
    if (!ranOut) throw error;
  } finally {
    prototype.grow = grow;
  }
  throw refusal;
}
