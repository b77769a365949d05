import { groupBy } from '../core/group-by.js';
import { compareKeys } from '../storage/listing.js';

/*
 * A glob such as `docs/*.md` can only match keys that start with `docs/`, in some spelling: `Docs/` and `DOCS/` may
 * count too, and an accent may be a character of its own. Spellings lie apart in the order of keys, so a listing jumps
 * from each page's end to the next of them.
 */

/** For each letter of a fixed start, the texts that a key may have in its place, in key order. */
export type Spellings = string[][];

/** Stands for the end of a key, and sorts before every character. */
const END = '\0';
/** `docs/**` also matches a file named `docs`. */
export const SLASH_OR_END = [END, '/'];
/** The characters that normalise to ASCII ones, which saves most globs from building a table. */
const ALIASES: Record<string, string> = { K: '\u212a', ';': '\u037e', '`': '\u1fef' };
/** No later character has a case or another normal form. */
const LAST_FOLDED = 0x2fa1d;
/** A letter with more parts than this has too many spellings to list. */
const MAX_PARTS = 4;

let byFold: Map<string, string[]> | undefined;
let byFirstPart: Map<string, string[]> | undefined;

const fold = (character: string): string => ([...character.normalize('NFC')][0] ?? '').toUpperCase();
const decompose = (text: string): string[] => [...text.normalize('NFD')];

function listCharacters(isWanted: (character: string) => boolean): string[] {
  const found: string[] = [];
  for (let code = 0; code <= LAST_FOLDED; code++) {
    const character = String.fromCodePoint(code);
    if (isWanted(character)) found.push(character);
  }
  return found;
}

function listFoldingTo(upper: string): string[] {
  const changes = /[\p{Changes_When_Uppercased}\p{Changes_When_NFKC_Casefolded}]/u;
  byFold ??= groupBy(
    listCharacters((character) => changes.test(character)),
    fold,
  );
  return byFold.get(upper) ?? [];
}

/** The spellings of a start in any letter case. They may cover only the beginning of it. */
export function spellInAnyCase(start: string): Spellings {
  const spellings: Spellings = [];
  for (const character of start) {
    const upper = fold(character);
    const others = character < '\x80' ? [character.toLowerCase(), ALIASES[upper] ?? upper] : listFoldingTo(upper);
    const all = [...new Set([character, upper, ...others])];
    // An accented letter may be stored as several characters, so the start ends before it.
    if (all.some((one) => /\p{M}|../su.test(one.normalize('NFD')))) break;
    spellings.push(character === '/' ? SLASH_OR_END : all.sort(compareKeys));
  }
  return spellings;
}

/** The spellings of a whole path in this letter case and any Unicode form, unless it has too many. */
export function spellInAnyForm(path: string): Spellings | undefined {
  const letters = path.match(/.\p{M}*/gsu) ?? [];
  return letters.some((letter) => decompose(letter).length > MAX_PARTS) ? undefined : letters.map(listForms);
}

/** Every text that normalises to a letter with its accents. */
function listForms(letter: string): string[] {
  if (letter.length === 1 && letter < '\x80') return [letter, ...(ALIASES[letter] ?? '')];
  byFirstPart ??= groupBy(
    listCharacters((character) => character.normalize('NFD') !== character),
    (character) => decompose(character)[0] as string,
  );
  const parts = decompose(letter);
  const pieces = [...new Set(parts)]
    .flatMap((part) => [part, ...(byFirstPart?.get(part) ?? [])])
    .filter((piece) => decompose(piece).every((part) => parts.includes(part)));
  const complete = (text: string): string[] =>
    decompose(text).length < parts.length ? pieces.flatMap((piece) => complete(text + piece)) : [text];
  return complete('')
    .filter((text) => text.normalize('NFD') === parts.join(''))
    .sort(compareKeys);
}

function spellLowest(spellings: Spellings, from: number): string {
  const firsts = spellings.slice(from).map(([first]) => first);
  return firsts.slice(0, firsts.includes(END) ? firsts.indexOf(END) : undefined).join('');
}

/** The first name from `name` on that has the fixed start: `name` itself if it does, or `undefined` if none is left. */
export function seekSpelling(spellings: Spellings, name: string, at = 0): string | undefined {
  const choices = spellings[at];
  if (!choices || (name === '' && choices[0] === END)) return name;
  const taken = choices.find((choice) => choice !== END && name.startsWith(choice));
  const rest = taken === undefined ? undefined : seekSpelling(spellings, name.slice(taken.length), at + 1);
  if (rest !== undefined) return taken + rest;
  const next = choices.find((choice) => compareKeys(choice, name) > 0);
  return next && next + spellLowest(spellings, at + 1);
}
