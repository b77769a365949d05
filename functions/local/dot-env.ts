import { existsSync, readFileSync } from 'node:fs';
import { decodeText } from '../text/encoding.js';

/**
 * Reads `.env` in the working directory. A variable that is set already wins. Node's own parser is not used, because it
 * drops the setting that follows a BOM or a line of spaces.
 */
export async function loadDotEnv(): Promise<void> {
  if (!existsSync('.env')) return;
  // A bundle gives a CommonJS module's exports only as its default.
  const { parse, populate } = (await import('dotenv')).default;
  const { text } = await decodeText('.env', readFileSync('.env'), 'latin1');
  populate(process.env, parse(text));
}
