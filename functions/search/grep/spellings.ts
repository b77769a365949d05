/*
 * A line matches as it is stored or in composed form (NFC), and case is folded by Unicode's rules. So a character of a
 * pattern may be stored as other bytes, and a filter that looks at bytes must allow for each. A test checks these
 * tables against every code point.
 */

/** The long s and the Kelvin sign fold to ASCII letters, and two Greek marks compose to ASCII ones. */
const ASCII_TWINS: Record<string, string> = { s: '\u017f', k: '\u212a', ';': '\u037e', '`': '\u1fef' };

/** Where the letters lie that composing replaces: Indic and Hebrew ones with a dot, and duplicate ideographs. */
const REPLACED_RANGES = [
  [0x958, 0xf69],
  [0xf900, 0xfb4e],
  [0x2f800, 0x2fa1d],
] as const;

let replaced: Map<string, string[]> | undefined;

/** The characters whose composed form starts with this letter. */
function replacedBy(letter: string): string[] {
  if (!replaced) {
    replaced = new Map();
    for (const [first, last] of REPLACED_RANGES) {
      for (let code = first; code <= last; code++) {
        const stored = String.fromCodePoint(code);
        const [base = stored] = stored.normalize('NFC');
        if (base !== stored) replaced.set(base, [...(replaced.get(base) ?? []), stored]);
      }
    }
  }
  return replaced.get(letter) ?? [];
}

/** Every way to store what this character matches, apart from ASCII case. `undefined` if they are not known. */
export function listCharacterSpellings(character: string): string[] | undefined {
  if (/^[ -~]$/.test(character)) return [character, ...(ASCII_TWINS[character.toLowerCase()] ?? '')];
  if (!/^\p{Lo}$/u.test(character)) return undefined;
  const parts = character.normalize('NFD');
  if (parts === character) return [character, ...replacedBy(character)];
  if (!/^[가-힣]$/.test(character)) return undefined;
  return [...new Set([character, parts, parts.slice(0, 2).normalize('NFC') + parts.slice(2)])];
}
