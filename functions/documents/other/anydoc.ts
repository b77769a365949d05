// The only file that knows the library `anydoc`. It parses a document into paragraphs, lists and tables.
import { type Document, type InitOutput, initSync, toDocument } from '@firecrawl/anydoc-wasm';
import { formatBytes } from '../../../common/limits.js';
import { tooLarge } from '../refusals.js';
import { readWasm } from '../wasm.js';
import { limitMemory } from './wasm-memory.js';

export type { Block, Document, Inline, List, Table } from '@firecrawl/anydoc-wasm';

export type Parse = (bytes: Uint8Array, format: 'doc' | 'odt' | 'rtf' | 'epub') => Document;

const ENGINE_BYTES = 256 * 1024 * 1024;

const needsMoreMemory = () =>
  tooLarge(`needs more than ${formatBytes(ENGINE_BYTES)} of memory to read, the limit for one file. Split it`);

let loading: Promise<Parse> | undefined;

export function loadParser(): Promise<Parse> {
  loading ??= startEngine();
  return loading;
}

async function startEngine(): Promise<Parse> {
  const { engine, restart } = connect(await WebAssembly.compile(limitMemory(await readWasm('other'), ENGINE_BYTES)));
  return (bytes, format) => {
    try {
      return toDocument(bytes, format);
    } catch (error) {
      const { code, message } = error as Error & { code?: string };
      if (code === 'resourceLimit') throw tooLarge('has more parts, cells or levels than can be read. Split it');
      if (code) throw message.endsWith('out of memory') ? needsMoreMemory() : error;
      // A panic and a lack of memory stop the engine in the same way. A list that doubles asks for much at once.
      const ranOut = engine.memory.buffer.byteLength + bytes.length > ENGINE_BYTES / 4;
      restart();
      throw ranOut ? needsMoreMemory() : error;
    }
  };
}

/**
 * An engine that stopped halfway never frees its memory, so the next file needs a new one. The library's wrapper makes
 * one instance for good. So it is handed an object of ours as that instance's exports, which `restart` fills anew.
 */
function connect(module: WebAssembly.Module): { engine: InitOutput; restart(): void } {
  const engine = {} as InitOutput;
  const { Instance } = WebAssembly;
  let imports: WebAssembly.Imports | undefined;
  class StandIn {
    readonly exports = engine;
    constructor(_module: WebAssembly.Module, given: WebAssembly.Imports) {
      imports = given;
    }
  }
  Object.assign(WebAssembly, { Instance: StandIn });
  try {
    initSync({ module });
  } finally {
    Object.assign(WebAssembly, { Instance });
  }
  const start = () => Object.assign(engine, new Instance(module, imports).exports);
  start();
  return {
    engine,
    restart() {
      // This detaches the old memory's buffer, which makes the wrapper drop its views of it.
      engine.memory.grow(0);
      start();
    },
  };
}
