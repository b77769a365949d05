import type { Rules } from '../contract/tenants.js';
import { AfsError } from '../errors.js';
import { type PathTest, tidy } from '../globs/compile.js';
import { isWithin } from '../paths.js';
import { quote } from '../quote.js';
import { compileBan, compileGrant, reachesInto, withContents } from './rule-globs.js';
import { withoutSpareSuffix } from './spare-names.js';

export type Access = 'read' | 'write';

export const RULE_NAMES = ['read', 'write', 'deny', 'readOnly'] as const satisfies (keyof Rules)[];

/**
 * One reason to refuse: it gives the reason, or `undefined` to let the access pass. With `orWithin`, the path is a
 * directory, and it is enough that something in it may pass.
 */
export type Restriction = (access: Access, path: string, orWithin?: boolean) => string | undefined;

/** Sentences that tell a model, or a person, what the caller may do. Each is empty if there is nothing to say. */
export interface RightsText {
  writing: string;
  reading: string;
}

/**
 * The globs behind a policy's refusals to read, from which a listing can tell what to skip. Those in `outer` know the
 * files by other paths, as `Policy.translated` says.
 */
export type ReadRules =
  { read?: string[]; deny: string[] } | { outer: readonly ReadRules[]; prefix: string; unmoved: string[] };

/** What a caller may do. It can be narrowed, never widened. */
export class Policy {
  static readonly OPEN = new Policy([], false, [], [], true);

  private constructor(
    private readonly restrictions: readonly Restriction[],
    /** Some files may be hidden from this caller. */
    readonly hidesFiles: boolean,
    private readonly barred: readonly Access[],
    readonly readRules: readonly ReadRules[],
    /** The caller acts for the whole tenant: it may purge files, see the usage, and see everyone's chat sessions. */
    readonly privileged = false,
    readonly describe: () => RightsText = () => ({ writing: '', reading: '' }),
  ) {}

  /** The same policy, with the words for it. A refused write then says where writing is allowed. */
  describedBy(describe: () => RightsText): Policy {
    return new Policy(this.restrictions, this.hidesFiles, this.barred, this.readRules, this.privileged, describe);
  }

  /** The same access to files, for a caller who is one user among several. */
  withoutPrivilege(): Policy {
    return new Policy(this.restrictions, this.hidesFiles, this.barred, this.readRules);
  }

  /** True if some rule leaves no path at all for this access. */
  refusesAll(access: Access): boolean {
    return this.barred.includes(access);
  }

  /** `hidesFiles` says whether the restriction can refuse a read. A policy that was narrowed is not privileged. */
  narrow(restriction: Restriction, hidesFiles: boolean, barred: Access[] = [], readRules: ReadRules[] = []): Policy {
    return new Policy(
      [...this.restrictions, restriction],
      this.hidesFiles || hidesFiles,
      [...this.barred, ...barred],
      [...this.readRules, ...readRules],
      false,
      this.describe,
    );
  }

  /** Adds a restriction that holds for every caller, and so takes away no privilege. It must refuse no read. */
  guard(restriction: Restriction): Policy {
    return new Policy(
      [...this.restrictions, restriction],
      this.hidesFiles,
      this.barred,
      this.readRules,
      this.privileged,
      this.describe,
    );
  }

  /**
   * The same rules for a caller whose paths lack the `prefix` that the rules know them with. What lies in the `unmoved`
   * directories has the same path for both.
   */
  translated(prefix: string, unmoved: string[] = []): Policy {
    const outerPath = (path: string) => (unmoved.some((top) => isWithin(path, top)) ? path : prefix + path);
    const restrictions = this.restrictions.map(
      (it): Restriction =>
        (access, path, orWithin) =>
          it(access, outerPath(path), orWithin),
    );
    const readRules = this.readRules.length > 0 ? [{ outer: this.readRules, prefix, unmoved }] : [];
    return new Policy(restrictions, this.hidesFiles, this.barred, readRules);
  }

  withRules({ read, write, deny = [], readOnly = [] }: Rules): Policy {
    if (!read && !write && deny.length === 0 && readOnly.length === 0) return this;
    const grants = {
      read: read && [
        ...read.map((glob) => compileGrant(glob)),
        ...readOnly.map((glob) => compileGrant(glob, { contents: true })),
      ],
      write: write?.map((glob) => compileGrant(glob)),
    };
    const banned = { read: deny, write: [...deny, ...readOnly] };
    const bans = { read: banned.read.map(compileBan), write: banned.write.map(compileBan) };
    const granted = { read: [...(read ?? []), ...readOnly], write: write ?? [] };
    const passes = (access: Access, path: string, orWithin = false) => {
      const matches = (test: PathTest) => test(path);
      if (bans[access].some(matches)) return false;
      if (orWithin && granted[access].some((glob) => reachesInto(glob, path))) return true;
      return grants[access]?.some(matches) ?? true;
    };
    const allows: typeof passes = (access, path, orWithin) => {
      const original = withoutSpareSuffix(path);
      return passes(access, path, orWithin) && (original === path || passes(access, original, orWithin));
    };
    const hidesFiles = read !== undefined || deny.length > 0;
    const readable = read && [...read, ...readOnly.map(tidy).flatMap(withContents)];
    return this.narrow(
      (access, path, orWithin) => (allows(access, path, orWithin) ? undefined : `this key may not ${access} it`),
      hidesFiles,
      (['read', 'write'] as const).filter((access) => grants[access]?.length === 0 || banned[access].includes('**')),
      hidesFiles ? [{ read: readable, deny }] : [],
    );
  }

  allows(access: Access, path: string): boolean {
    return this.restrictions.every((restriction) => restriction(access, path) === undefined);
  }

  /** Whether the rules leave room for this access to something in a directory, whatever it holds. */
  allowsWithin(access: Access, directory: string): boolean {
    return this.restrictions.every((restriction) => restriction(access, directory, true) === undefined);
  }

  require(access: Access, path: string): void {
    for (const restriction of this.restrictions) {
      const reason = restriction(access, path);
      if (!reason) continue;
      const advice = access === 'write' ? this.describe().writing : '';
      throw new AfsError('forbidden', `Access to ${quote(path)} is denied: ${reason}. ${advice}`.trimEnd());
    }
  }
}
