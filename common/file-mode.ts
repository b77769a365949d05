/** As for git, the owner's bit decides. */
export const isExecutableMode = (mode: number): boolean => (mode & 0o100) !== 0;

/**
 * The permissions with the executable bit set, for all who may read the file and `umask` allows, or cleared for all.
 */
export function withExecutableBit(mode: number, executable: boolean, umask = 0): number {
  const permissions = mode & 0o777;
  if (executable === isExecutableMode(mode)) return permissions;
  return executable ? permissions | (((permissions & 0o444) >> 2) & ~umask) : permissions & ~0o111;
}
