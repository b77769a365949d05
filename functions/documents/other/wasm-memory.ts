// A module that is written in Rust grows its memory with an instruction, which JavaScript cannot watch. The only bound
// is the maximum that the module itself declares.

const HEADER_BYTES = 8;
const MEMORY_SECTION = 5;
const HAS_MAXIMUM = 1;
const PAGE_BYTES = 65_536;

/** A number in WebAssembly's form, which is seven bits to a byte, and where it ends. */
function readNumber(wasm: Uint8Array, start: number): { value: number; end: number } {
  const end = start + wasm.subarray(start).findIndex((byte) => byte < 0x80) + 1;
  return { value: wasm.subarray(start, end).reduceRight((value, byte) => value * 0x80 + (byte % 0x80), 0), end };
}

const writeNumber = (value: number): number[] =>
  value < 0x80 ? [value] : [0x80 + (value % 0x80), ...writeNumber(value >> 7)];

/** The module, with a maximum declared for its one memory. */
export function limitMemory(wasm: Uint8Array, mostBytes: number): Uint8Array<ArrayBuffer> {
  for (let at = HEADER_BYTES; at < wasm.length; ) {
    const size = readNumber(wasm, at + 1);
    const next = size.end + size.value;
    if (wasm[at] === MEMORY_SECTION) {
      // The section holds the count of memories, a flag, and the pages at the start.
      const pages = readNumber(wasm, size.end + 2).value;
      const section = [1, HAS_MAXIMUM, ...writeNumber(pages), ...writeNumber(mostBytes / PAGE_BYTES)];
      return Buffer.concat([wasm.subarray(0, at + 1), Buffer.from([section.length, ...section]), wasm.subarray(next)]);
    }
    at = next;
  }
  throw new Error('The WebAssembly module declares no memory.');
}
