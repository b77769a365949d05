import type { MountSetting } from '../../common/contract/tenants.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { ancestorsOf, isWithin, listSpellings, normalizeDirectory, prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { normalizeRoot } from '../layers/roots.js';
import type { ObjectStore } from '../storage/object-store.js';

/** IAM gives these a meaning in a resource's name, so they would widen the policy of a mount's session. */
export const IAM_PATTERN = /[*?$]/;

const invalid = (why: string) => new AfsError('invalid_request', `The setting mounts is not valid. ${why}`);

/** The mounts with their paths in canonical form. It checks all that can be checked without storage. */
export function normalizeMounts(given: MountSetting[]): MountSetting[] {
  const mounts = given.map(({ path, tenant, directory, closed }) => {
    try {
      return { path: normalizeDirectory(path), tenant, directory: normalizeRoot(directory), closed };
    } catch (error) {
      throw invalid((error as Error).message);
    }
  });
  for (const mount of mounts) {
    const { path, directory = '' } = mount;
    if (path === '') throw invalid('A mount needs a path below the top, such as "handbook".');
    if (IAM_PATTERN.test(directory)) {
      throw invalid("A mounted directory's path may have no *, ? or $.");
    }
    const outer = mounts.find((other) => other !== mount && isWithin(path, other.path));
    if (outer) throw invalid(`${quote(path)} lies at or within the mount ${quote(outer.path)}. Choose another path.`);
  }
  return mounts;
}

/** Refuses a mount that would hide the tenant's own files, as they are seen from the top. */
export async function checkNothingHidden(files: ObjectStore, mounts: MountSetting[], { signal }: CallOptions) {
  const check = async (path: string) => {
    const [{ objects }, ...heads] = await Promise.all([
      files.list({ prefix: prefixOf(path), signal }),
      ...[...ancestorsOf(path), path].map((key) => files.head(key, { signal })),
    ]);
    const file = [...heads, ...objects].find((object) => object && !object.key.endsWith('/'));
    if (!file) return;
    const message = `A mount at ${quote(path)} would hide the tenant's own ${quote(file.key)}. Move it, or choose another path.`;
    throw new AfsError('conflict', message);
  };
  await Promise.all(mounts.flatMap(({ path }) => listSpellings(path, path)).map(check));
}

/** A tenant's mounts, and for each the incarnation of its source, which keeps a later tenant of that id from being mounted. */
interface StoredMounts {
  mounts?: MountSetting[];
  mountSources?: string[];
}

/** No tenant has this incarnation. */
const NO_SOURCE = '';

const isSameMount = (a: MountSetting, b: MountSetting) =>
  a.path === b.path && a.tenant === b.tenant && a.directory === b.directory;

/**
 * Gives the function that makes the mounts to store from those that are stored. `openSource` gives nothing if there
 * is no such tenant.
 *
 * The setting is a whole list, so a request that adds or removes one mount names the others too. Those keep their
 * sources, and a closed one stays closed. A mount is set anew if it is new or changed, if it says `closed: false`, or
 * if it is the only one both before and after. A request that leaves a mount closed stores no source for it, so that
 * a retry of the request that removed the last of the others does not open it.
 */
export async function resolveMounts(
  id: string,
  given: MountSetting[] | null | undefined,
  openSource: (mount: MountSetting) => Promise<string | undefined>,
): Promise<(stored?: StoredMounts) => StoredMounts> {
  if (!given) return () => ({});
  const wanted = normalizeMounts(given);
  if (wanted.some(({ tenant }) => tenant === id)) {
    throw invalid('A tenant cannot mount its own files. Keep them in a tenant of their own.');
  }
  const present = await Promise.all(wanted.map(openSource));
  return ({ mounts = [], mountSources = [] } = {}) => {
    const isAlone = wanted.length === 1 && mounts.length === 1;
    const findSource = (mount: MountSetting, at: number): string => {
      if (mount.closed) return NO_SOURCE;
      const kept = mountSources[mounts.findIndex((stored) => isSameMount(stored, mount))];
      const isSetAnew = kept === undefined || mount.closed === false || (isAlone && kept !== NO_SOURCE);
      const source = present[at];
      if (!isSetAnew) return kept === source ? kept : NO_SOURCE;
      if (source === undefined) throw invalid(`There is no tenant ${quote(mount.tenant)}.`);
      return source;
    };
    return { mounts: wanted.map(({ closed: _, ...mount }) => mount), mountSources: wanted.map(findSource) };
  };
}
