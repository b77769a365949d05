/** A list that had no bound may get one, if it is at least `atLeast`. */
interface ListBound {
  /** As a failing test names it. */
  path: string;
  atLeast: number;
  reason: string;
}

/** The narrowings that are allowed. Each needs a reason why no working program is hurt by it. */
const LIST_BOUNDS: ListBound[] = [
  {
    path: 'tool files/file_access_replace_lines.edits',
    atLeast: 1000,
    reason:
      'A model writes far fewer edits in one call. Without a bound, a body of a million malformed entries is checked ' +
      'entry by entry before it is refused.',
  },
];

/** Breaks that were made on purpose, because users gain. CHANGELOG.md gives the upgrade step of each. */
const BREAKS = ['variable AFS_OIDC_ROOT: lost "*"'];

export function isAllowed(finding: string): boolean {
  if (BREAKS.includes(finding)) return true;
  const [, path, bound] = /^(.*): maxItems went from none to (\d+)$/.exec(finding) ?? [];
  return LIST_BOUNDS.some((allowed) => allowed.path === path && Number(bound) >= allowed.atLeast);
}
