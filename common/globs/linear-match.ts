import { type AST, RegExpParser } from '@eslint-community/regexpp';

/*
 * Runs the regular expression of a glob without backtracking. Each part of the expression is visited once, and turns
 * the set of offsets at which it may start into the set at which it may end. A set is the bits of one number. The
 * built-in engine still says which characters fit where, so the two agree on case and on brackets.
 */

type Offsets = bigint;

/** Gives the offsets in the path at which a character or an assertion fits. */
type Fits = (source: string) => Offsets;

export function linearTest(regex: RegExp): (path: string) => boolean {
  const { alternatives } = new RegExpParser().parsePattern(regex.source);
  const searches = new Map<string, RegExp>();
  return (path) => {
    const found = new Map<string, Offsets>();
    const fits: Fits = (source) => {
      let offsets = found.get(source);
      if (offsets !== undefined) return offsets;
      const search = searches.get(source) ?? new RegExp(source, `${regex.flags}g`);
      searches.set(source, search);
      offsets = 0n;
      for (const { index, 0: run } of path.matchAll(search)) {
        offsets |= ((1n << BigInt(run.length || 1)) - 1n) << BigInt(index);
      }
      found.set(source, offsets);
      return offsets;
    };
    return afterAny(alternatives, 1n, fits) !== 0n;
  };
}

function afterAny(alternatives: AST.Alternative[], starts: Offsets, fits: Fits): Offsets {
  let ends = 0n;
  for (const { elements } of alternatives) ends |= elements.reduce((from, next) => after(next, from, fits), starts);
  return ends;
}

function after(element: AST.Element, starts: Offsets, fits: Fits): Offsets {
  if (starts === 0n) return 0n;
  switch (element.type) {
    case 'Group':
    case 'CapturingGroup':
      return afterAny(element.alternatives, starts, fits);
    case 'Assertion':
      return starts & fits(element.raw);
    case 'Quantifier': {
      if (element.max === 1) return starts | after(element.element, starts, fits);
      // A glob only repeats single characters. Adding a start to a run of set bits carries through to the run's end.
      const runs = fits(`(?:${element.element.raw})+`);
      return starts | (((starts & runs) + runs) ^ runs);
    }
    default:
      return (starts & fits(`(?:${element.raw})+`)) << 1n;
  }
}
