import { tidy } from '../../common/globs/compile.js';
import { isNameable, parentOf } from '../../common/paths.js';
import {
  expandChoices,
  type FindClosed,
  findClosedByBan,
  findClosedByGrant,
} from '../../common/rules/closed-directories.js';
import type { Policy, ReadRules } from '../../common/rules/policy.js';
import { compareKeys } from '../storage/listing.js';
import type { ObjectStore } from '../storage/object-store.js';
import { pastDirectory, type Seek, withSeek } from '../storage/skipping-store.js';
import { isVisible } from './scope.js';
import { SLASH_OR_END, seekSpelling, spellInAnyCase, spellInAnyForm } from './spellings.js';

/*
 * Finds, from a caller's rules alone, the ranges of keys in which it may read nothing, so that a listing need not go
 * through them. This only saves work: many hidden keys lie in no such range, so each listed key is still tested.
 */

/** Every place on the way is a safe one to go on from, so to stop early only skips less. */
const MAX_ROUNDS = 16;

const compiled = new WeakMap<ReadRules, Seek>();

/** The store, with listings that skip what the policy hides as a whole. `prefix` gives the policy's path for a key. */
export function skipHidden({ store, policy }: { store: ObjectStore; policy: Policy }, prefix = ''): ObjectStore {
  return policy.readRules.length === 0 ? store : withSeek(store, seekReadable(policy, prefix));
}

/** Tests whether `skipHidden` leaves a key out. */
export function createSkipTest(policy: Policy, prefix = ''): (key: string) => boolean {
  const seek = seekReadable(policy, prefix);
  return (key) => policy.readRules.length > 0 && seek(key) !== key;
}

function seekReadable(policy: Policy, prefix: string): Seek {
  if (policy.refusesAll('read')) return () => undefined;
  // A directory's marker has the directory's own path, so the rules may hide it and not the files, or the other way.
  const skipMarker: Seek = (key) => (key.endsWith('/') && !isVisible({ policy }, key) ? `${key}\x01` : key);
  return seekUnder(prefix, seekInAll([...policy.readRules.map(compileOnce), skipMarker]));
}

function compileOnce(rules: ReadRules): Seek {
  const seek = compiled.get(rules) ?? compileRules(rules);
  compiled.set(rules, seek);
  return seek;
}

function compileRules(rules: ReadRules): Seek {
  if ('outer' in rules) {
    const outer = seekInAll(rules.outer.map(compileOnce));
    const unmoved = rules.unmoved.map((path) => seekInAll([seekStart(`${path}/`), outer]));
    return seekInAny([seekUnder(rules.prefix, outer), ...unmoved]);
  }
  const seekGrant = (glob: string) =>
    seekInAll([seekStart(glob.replace(/[*?[{].*/s, '')), skipClosed(findClosedByGrant(glob))]);
  const grants = rules.read?.flatMap((glob) => expandChoices(tidy(glob))).map(seekGrant);
  return seekInAll([...(grants ? [seekInAny(grants)] : []), ...rules.deny.map(findClosedByBan).map(skipClosed)]);
}

/** Seeks the fixed start of a rule that allows. Its directories must match in case, and a file's name need not. */
function seekStart(written: string): Seek {
  const start = written.normalize('NFC').replace(/\.+$/, '');
  const directory = parentOf(start);
  const above = isNameable(start.replace(/\/$/, '')) && spellInAnyForm(directory);
  if (!above) return (key) => key;
  const name = spellInAnyCase(start.slice(start.lastIndexOf('/') + 1));
  const spellings = directory === '' ? name : [...above, SLASH_OR_END, ...name];
  return (key) => seekSpelling(spellings, key);
}

/** Goes past the directory that a key lies in, if that is closed. A directory's marker does not lie in it. */
function skipClosed(findClosed: FindClosed): Seek {
  // Keys come in order, so most have the directory of the one before.
  let last: { directory: string; end?: string } = { directory: '' };
  return (key) => {
    const directory = parentOf(key.replace(/\/$/, ''));
    if (directory !== last.directory) {
      const depth = isNameable(directory) ? findClosed(directory.normalize('NFC').split('/')) : undefined;
      last = { directory, end: depth ? pastDirectory(`${directory.split('/', depth).join('/')}/`) : undefined };
    }
    return last.end ?? key;
  };
}

const seekUnder =
  (prefix: string, seek: Seek): Seek =>
  (key) => {
    const place = seek(prefix + key);
    return place?.startsWith(prefix) ? place.slice(prefix.length) : undefined;
  };

/** Seeks a key that one of these wants. */
const seekInAny =
  (seeks: Seek[]): Seek =>
  (key) => {
    let first: string | undefined;
    for (const seek of seeks) {
      const place = seek(key);
      if (place === key) return key;
      if (place !== undefined && (first === undefined || compareKeys(place, first) < 0)) first = place;
    }
    return first;
  };

/** Seeks a key that each of these wants. */
const seekInAll =
  (seeks: Seek[]): Seek =>
  (key) => {
    let place = key;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const before = place;
      for (const seek of seeks) {
        const found = seek(place);
        if (found === undefined) return undefined;
        place = found;
      }
      if (place === before) break;
    }
    return place;
  };
