import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '../../../common/environment.js';
import { baseName, parentOf } from '../../../common/paths.js';
import { exitOnSignals } from '../local-content.js';
import { note } from '../output.js';
import { Ledger, ledgerPath } from './ledger.js';

/*
 * Pushing `site` to `www` and pushing `site/img` to `www/img` pair the same files. So the ledgers of all such pairings
 * lie in one folder, and each run starts from what any of them knows. A run writes only its own ledger, so runs can overlap.
 */

export interface Sides {
  /** These two tell the tenant from every other, whatever address and key it is reached by. */
  tenant: string;
  tenantCreatedAt: string;
  /** Absolute. */
  folder: string;
  /** From the tenant's top. */
  directory: string;
}

/** `former` is where a ledger of format 1 would be, which is named after the address and the key. */
export function openLedger(env: Environment, sides: Sides, former?: string): Ledger {
  let { folder, directory } = sides;
  let prefix = '';
  while (directory !== '' && baseName(directory) === basename(folder).normalize('NFC')) {
    prefix = `${basename(folder)}/${prefix}`;
    [folder, directory] = [dirname(folder), parentOf(directory)];
  }
  const family = ledgerPath(env, [sides.tenant, sides.tenantCreatedAt, folder, directory]).replace(/\.json$/, '');
  const ledger = new Ledger(join(family, basename(ledgerPath(env, [prefix]))), prefix);
  // A ledger saved before the tenant was made belongs to an erased tenant with the same id.
  if (former && findSaveTime(former) > Date.parse(sides.tenantCreatedAt)) ledger.load(former);
  for (const path of listLedgers(family).sort((a, b) => findSaveTime(a) - findSaveTime(b))) ledger.load(path);
  return ledger;
}

/** Saves what the run has done, even if Ctrl-C ends it. */
export function saveOnExit(ledger: Ledger): void {
  exitOnSignals();
  process.once('exit', () => {
    if (!ledger.save()) note('What was copied could not be noted. Set XDG_CACHE_HOME to a writable folder.');
  });
}

function findSaveTime(path: string): number {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return 0;
  }
}

function listLedgers(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (name.endsWith('.json') ? join(folder, name) : []));
  } catch {
    // Nothing has been saved here yet.
    return [];
  }
}
