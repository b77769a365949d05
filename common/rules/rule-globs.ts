import { compile, findLiteralPrefix, type PathTest, tidy } from '../globs/compile.js';

/* The globs of a key's rules. Where they differ from a search's, it is so that a rule errs toward less access. */

const inNfc =
  (test: PathTest): PathTest =>
  (path) =>
    test(path.normalize('NFC'));

export const withContents = (glob: string): string[] => (/(^|\/)\*\*$/.test(glob) ? [glob] : [glob, `${glob}/**`]);

/** For a rule that forbids. It ignores case, and where it names a directory it covers all that is in it. */
export function compileBan(glob: string): PathTest {
  const tests = withContents(tidy(glob)).map((part) => compile(part));
  return inNfc((path) => tests.some((test) => test(path)));
}

/**
 * For a rule that allows. `users/alice` and `users/Alice` may be two people's, so directories must match in case. The
 * file's own name need not.
 */
export function compileGrant(glob: string, { contents = false } = {}): PathTest {
  const tests = (contents ? withContents(tidy(glob)) : [tidy(glob)]).map((part): PathTest => {
    const anyCase = compile(part);
    const exact = compile(part, true);
    const lowerName = compile(withLowerCaseName(part), true);
    return (path) => anyCase(path) && (exact(path) || lowerName(path.replace(/[^/]*$/, (name) => name.toLowerCase())));
  });
  return inNfc((path) => tests.some((test) => test(path)));
}

/** Whether a rule that allows could match something in a directory, as far as its fixed start tells. */
export function reachesInto(glob: string, directory: string): boolean {
  const [start, prefix] = [findLiteralPrefix(glob, false).normalize('NFC'), `${directory}/`];
  return start.startsWith(prefix) || (prefix.startsWith(start) && /\*\*|\//.test(tidy(glob).slice(start.length)));
}

/** Lowers the parts of a glob that match a file's own name: those that no `/` follows, in any choice among braces. */
function withLowerCaseName(glob: string): string {
  // `a/**` also matches `a` itself, which is then a directory's name and no file's.
  const characters = [...glob.replace(/\/\*\*(?=$|[,}])/g, '/**/*')];
  const braces: { after: boolean; within: boolean }[] = [];
  let slashFollows = false;
  for (let at = characters.length - 1; at >= 0; at--) {
    const character = characters[at] as string;
    const group = braces.at(-1);
    if (character === '/') slashFollows = true;
    else if (character === '}') braces.push({ after: slashFollows, within: false });
    else if (character === ',' && group) [group.within, slashFollows] = [group.within || slashFollows, group.after];
    else if (character === '{') slashFollows = Boolean(braces.pop()?.within) || slashFollows;
    else if (!slashFollows) characters[at] = character.toLowerCase();
  }
  return characters.join('');
}
