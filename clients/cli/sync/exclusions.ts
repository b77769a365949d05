import picomatch from 'picomatch';
import { WORKSPACE_DEFAULTS } from '../../../common/contract/workspace-settings.js';
import { AfsError } from '../../../common/errors.js';
import { ancestorsOf, baseName } from '../../../common/paths.js';

/** `.data` and the `.env` files hold keys, and `.afs` a folder store's versions. */
export const DEFAULT_EXCLUSIONS = [...WORKSPACE_DEFAULTS.excludedDirectories, '.data', '.afs', '.env', '.env*.local'];

/** Gives the path itself, or the directory above it, that is left out. */
export type Exclusions = (path: string) => string | undefined;

/** As the service's filters do, a glob ignores case, and one without `/` tests names at any depth. */
export function compileExclusions(globs: string[]): Exclusions {
  const tests = globs.map((given) => {
    const glob = given.normalize('NFC').replace(/^\.\/|\/+$/g, '');
    if (glob === '') throw new AfsError('invalid_pattern', "--exclude needs a glob, such as '*.log' or build.");
    const options = { dot: true, nocase: true, noextglob: true, nonegate: true };
    const matches = picomatch(glob.replace(/^\//, '').replace(/[()|"+]/g, '\\$&'), options);
    return (path: string) => matches(/\/./.test(given) ? path : baseName(path));
  });
  return (path) => [...ancestorsOf(path), path].find((part) => tests.some((test) => test(part.normalize('NFC'))));
}
