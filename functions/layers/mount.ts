import { AfsError } from '../../common/errors.js';
import { isWithin } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import type { Address, Source } from '../files/layer.js';

/** A directory of another tenant, which can be read as it is now. Its history and its authors do not show. */
export interface Mount {
  path: string;
  address: Address;
  /** Is called only when the mount is used. It gives nothing while the source is suspended, or once it is erased. */
  open(): Promise<Source | undefined>;
}

/** The mount that a key lies in, or whose own path it is. */
export const findMount = <T extends { path: string }>(mounts: T[] | undefined, key: string): T | undefined =>
  mounts?.find(({ path }) => isWithin(key, path));

export const describeClosed = ({ path }: Mount): string =>
  `The shared directory ${quote(path)} is closed, because its source is suspended or was erased.`;

export const closedMountError = (mount: Mount): AfsError =>
  new AfsError('forbidden', `${describeClosed(mount)} Ask the operator.`);

/** It throws if the mount is closed. */
export async function openMount(mount: Mount): Promise<Source> {
  const source = await mount.open();
  if (!source) throw closedMountError(mount);
  return source;
}

/**
 * The mount's source, and the key that a file has there. It gives nothing for the mount's own path, which is no file.
 */
export async function openMountedKey(mount: Mount, key: string): Promise<{ source: Source; key: string } | undefined> {
  const inner = key.slice(mount.path.length + 1);
  return inner === '' ? undefined : { source: await openMount(mount), key: inner };
}
