import { existsSync } from 'node:fs';
import { lstat, readFile, realpath } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';

/** The rules of one `.gitignore`. `prefix` is the path from its directory to the one that is being walked. */
interface RuleFile {
  rules: Ignore;
  prefix: string;
}

const noRules = (): Ignore => ignore({ ignoreCase: false, allowRelativePaths: true });

/** The `.gitignore` files that hold in one directory, outermost first. */
export class GitIgnore {
  private constructor(
    private readonly directory: string,
    private readonly files: RuleFile[],
  ) {}

  /** Starts at the top of the repository that holds the folder, or at the folder if there is none. */
  static async at(folder: string): Promise<GitIgnore> {
    const real = await realpath(folder);
    let top = real;
    while (!isRepository(top) && top !== dirname(top)) top = dirname(top);
    if (!isRepository(top)) top = real;
    let current = new GitIgnore(top, await ruleFileIn(top));
    for (const name of relative(top, real).split(sep).filter(Boolean)) current = await current.enter(name);
    return current;
  }

  /** The innermost file that has a rule for the name decides. */
  ignores(name: string, isDirectory: boolean): boolean {
    const verdicts = this.files.map(({ rules, prefix }) => rules.test(`${prefix}${name}${isDirectory ? '/' : ''}`));
    return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
  }

  /** The same for a path at any depth, which need not exist. */
  async ignoresPath(path: string, isDirectory: boolean): Promise<boolean> {
    const [name = '', ...rest] = path.split('/');
    if (rest.length === 0) return this.ignores(name, isDirectory);
    return this.ignores(name, true) || (await this.enter(name)).ignoresPath(rest.join('/'), isDirectory);
  }

  /** The rules for a directory in this one. No outer rule reaches into another repository. */
  async enter(name: string): Promise<GitIgnore> {
    const directory = join(this.directory, name);
    const outer = (isRepository(directory) ? [] : this.files).map(({ rules, prefix: before }) => {
      const prefix = `${before}${name}/`;
      if (!rules.ignores(prefix)) return { rules, prefix };
      // An inner `.gitignore` un-ignored this directory. The `ignore` package would still ignore its contents by the
      // outer rules, so the directory is un-ignored in those too.
      return {
        rules: noRules()
          .add(rules)
          .add(`!/${prefix.replace(/[^/]+/g, '*')}`),
        prefix,
      };
    });
    return new GitIgnore(directory, [...outer, ...(await ruleFileIn(directory))]);
  }
}

const isRepository = (directory: string): boolean => existsSync(join(directory, '.git'));

/** As git does, it follows no link to a `.gitignore`. One that cannot be read is an error, so nothing slips out. */
async function ruleFileIn(directory: string): Promise<RuleFile[]> {
  const file = join(directory, '.gitignore');
  if (!existsSync(file) || !(await lstat(file)).isFile()) return [];
  return [{ rules: noRules().add(await readFile(file, 'utf8')), prefix: '' }];
}
