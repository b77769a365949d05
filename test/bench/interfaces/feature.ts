import type { Client } from '../../../clients/typescript/index.js';
import type { Files } from '../../../functions/file-api/files.js';
import type { Api } from '../../support/api.js';
import type { BareStorage } from './bare-storage.js';

/** One piece of work, as each interface that offers it asks for it. `id` is new for each call. */
export interface Feature {
  /** Every interface's answer must hold this text. */
  expected: string;
  /** Is set if a call takes long enough that few rounds will do. */
  isLarge?: boolean;
  /** Runs once, untimed. Over a folder, the library has files of its own. */
  setUp?(api: Api, library: Files): Promise<unknown>;
  /** Runs before each call, untimed. */
  prepare?(api: Api, id: string): Promise<unknown>;
  bare?(storage: BareStorage, id: string): Promise<unknown>;
  http?(api: Api, id: string): Promise<unknown>;
  /** A tool's name and arguments, which stand for `http`, `client`, `python` and both kinds of MCP. */
  tool?(id: string): [name: string, args: object];
  client?(client: Client, id: string): Promise<unknown>;
  /** An expression over `client`. */
  python?(id: string): string;
  /** An expression over `backend()`, the Python adapter for deepagents. */
  adapter?(id: string): string;
  /** The arguments of `afs`. */
  command?(id: string): string[];
  library?(files: Files, id: string): Promise<unknown>;
}
