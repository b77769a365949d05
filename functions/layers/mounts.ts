import type { CallOptions } from '../../common/deadline.js';
import { findLiteralPrefix } from '../../common/globs/compile.js';
import { prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import type { Policy } from '../../common/rules/policy.js';
import type { Diversion, KeySelection, Layer, Location, Portion, Reach } from '../files/layer.js';
import { type Scope, topLayer } from '../files/scope.js';
import type { PlannedPut } from '../storage/presigner.js';
import { closedMountError, describeClosed, findMount, type Mount, openMount, openMountedKey } from './mount.js';
import { overlayMounts } from './mounted-store.js';

/** The scope with each mount, read-only, in place of whatever it holds at the mount's path. */
export function withMounts(below: Scope, mounts: Mount[]): Scope {
  const policy = below.policy.guard((access, path) => {
    const mount = access === 'write' && findMount(mounts, path);
    return mount ? `${quote(mount.path)} is shared and read-only. Copy a file elsewhere to change it` : undefined;
  });
  return { ...below, policy, store: overlayMounts(below.store, mounts), layer: new MountLayer(below, mounts) };
}

class MountLayer implements Layer {
  private readonly layerBelow: Layer;

  constructor(
    private readonly below: Scope,
    private readonly mounts: Mount[],
  ) {
    this.layerBelow = topLayer(below);
  }

  async locate(key: string, versionId?: string): Promise<Location | undefined> {
    const mount = findMount(this.mounts, key);
    if (!mount) return this.layerBelow.locate(key, versionId);
    const stored = await openMountedKey(mount, key);
    return stored && { ...stored, address: mount.address, versionId };
  }

  /** The policy lets nothing be written in a mount. */
  divertUpload(put: PlannedPut, options: CallOptions): Promise<Diversion | undefined> {
    return this.layerBelow.divertUpload(put, options);
  }

  async divide(range: KeySelection, policy: Policy, onGap: (note: string) => void): Promise<Portion[]> {
    const { prefixes, recursive } = range;
    const wantsBelow = (key: string): boolean => {
      if (!range.wants(key)) return false;
      const mount = findMount(this.mounts, key);
      if (mount) onGap(describeCovered(mount));
      return !mount;
    };
    const findPortion = async (mount: Mount): Promise<Portion[]> => {
      const prefix = prefixOf(mount.path);
      const inside = prefixes.filter((it) => it.startsWith(prefix)).map((it) => it.slice(prefix.length));
      const isWhole = recursive && prefixes.some((it) => prefix.startsWith(it));
      if (!isWhole && inside.length === 0) return [];
      const source = await mount.open();
      const wants = (key: string) => range.wants(prefix + key);
      if (source) return [{ source, prefix, prefixes: isWhole ? [''] : inside, recursive, wants }];
      if (!policy.allowsWithin('read', mount.path)) return [];
      if (inside.length > 0) throw closedMountError(mount);
      onGap(`${describeClosed(mount)} It was not searched.`);
      return [];
    };
    const own = this.layerBelow.divide({ prefixes, recursive, wants: wantsBelow }, policy, onGap);
    return (await Promise.all([own, ...this.mounts.map(findPortion)])).flat();
  }

  findBoundaries(reach: Reach, policy: Policy): string[] {
    const own = this.findReached(reach, policy).map(({ path }) => prefixOf(path));
    return [...this.layerBelow.findBoundaries(reach, policy), ...own];
  }

  async requireOpen(reach: Reach, policy: Policy): Promise<void> {
    await Promise.all([this.layerBelow.requireOpen(reach, policy), ...this.findReached(reach, policy).map(openMount)]);
  }

  async explainMissing(key: string, { signal }: CallOptions): Promise<string | undefined> {
    const mount = findMount(this.mounts, key);
    if (!mount || !(await this.below.store.head(key, { signal })))
      return this.layerBelow.explainMissing(key, { signal });
    return `Your own ${quote(key)} is hidden by the shared directory ${quote(mount.path)}. The operator can move it.`;
  }

  /**
   * History is about the caller's own files, even those that a mount has since covered. But a key's rules for such a
   * path speak of the mount, so they cannot allow what it covers in a root.
   */
  openHistory(policy: Policy) {
    const refuseCovered = (_: unknown, path: string) => findMount(this.mounts, path) && 'a shared directory covers it';
    return this.layerBelow.openHistory(
      this.below.root && policy.hidesFiles ? policy.narrow(refuseCovered, true) : policy,
    );
  }

  /** The mount that holds the prefix, or those that are reached from there. A glob names them in any letter case. */
  private findReached({ prefix, glob, whole }: Reach, policy: Policy): Mount[] {
    const start = (prefix + findLiteralPrefix(glob, true)).normalize('NFC').toLowerCase();
    return this.mounts.filter(({ path }) => {
      const top = prefixOf(path);
      const isReached =
        prefix.startsWith(top) || (top.startsWith(prefix) && (whole || start.startsWith(top.toLowerCase())));
      return isReached && policy.allowsWithin('read', path);
    });
  }
}

const describeCovered = ({ path }: Mount): string =>
  `The shared directory ${quote(path)} hides files of your own at that path, which were not searched. The operator can move them.`;
