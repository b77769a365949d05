import { isAfsError } from '../errors.js';
import { quote } from '../quote.js';
import { compileFilter } from './compile.js';

/** Globs to suggest are tested on the main thread, so that stops after this long. */
const TRYING_MS = 250;

/** Says that a glob picked none of `names`, which are paths from `directory`, and offers one that picks some. */
export function emptyGlobNote(glob: string, directory: string, names: string[]): string {
  const until = performance.now() + TRYING_MS;
  const better = likelyMeanings(glob, directory).find((candidate) => picksAny(candidate, names, until));
  const from = directory === '' ? 'the root' : quote(directory);
  const advice = better
    ? `Write it as ${quote(better)}.`
    : `A glob without "/" is tested against a file's name, and one with "/" against its path from ${from}, such as ${quote(names[0] ?? '')}. Write "*.{md,txt}" for either of two endings.`;
  const negation = glob.startsWith('!') ? ' A leading "!" is a plain character, and excludes nothing.' : '';
  return `The glob ${quote(glob)} picked no file. ${advice}${negation}`;
}

function likelyMeanings(glob: string, directory: string): string[] {
  const bare = glob.trim().replace(/^\.\//, '');
  const list = bare.split(/\s*[,;|\s]\s*/).filter(Boolean);
  return [
    bare,
    bare.startsWith(`${directory}/`) ? bare.slice(directory.length + 1) : bare,
    `{${list.join(',')}}`,
    bare.replace(/\(([^()]*)\)/g, (_, inside) => `{${inside.replaceAll('|', ',')}}`).replace(/[@+]\{/g, '{'),
    bare.replace(/\{([^{},]*)\}/g, '$1'),
    bare.replace(/\\(?=[[\](){}.])/g, ''),
    `**/${bare}`,
    bare.replace(/\/(?=[^/]*$)/, '/**/'),
    `**/${bare}/**`,
    `*.${bare.replace(/^\.\*\\?\.|^\.|\$$/g, '')}`,
    bare.includes('/') ? bare : `*${bare}*`,
  ];
}

function picksAny(glob: string, names: string[], until: number): boolean {
  try {
    const matches = compileFilter(glob);
    return glob !== '' && names.some((name) => performance.now() < until && matches(name));
  } catch (error) {
    if (isAfsError(error, 'invalid_pattern')) return false;
    throw error;
  }
}
