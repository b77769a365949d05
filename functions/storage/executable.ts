import type { ObjectHead } from './object-store.js';

/*
 * The executable bit is the one attribute that every back end keeps: S3 in the object's metadata, and a folder in the
 * file's own mode. So whatever carries a file's attributes over, as an edit, a copy or an undo does, carries the bit.
 */

type Stored = Pick<ObjectHead, 'attributes'>;

export const isExecutable = ({ attributes }: Stored): boolean => attributes?.executable !== undefined;

export const executableAttribute = (executable: boolean): Record<string, string> =>
  executable ? { executable: '1' } : {};

/** The attributes of new content that replaces `current`. The file keeps its bit unless the write names one. */
export const overwriteAttributes = (current: Stored | null, executable?: boolean): Record<string, string> =>
  executableAttribute(executable ?? (current !== null && isExecutable(current)));

/** The same object, with the bit that is given in place of its own. */
export function withExecutable<T extends Stored>(object: T, executable: boolean | undefined): T {
  if (executable === undefined) return object;
  const { executable: _, ...others } = object.attributes ?? {};
  return { ...object, attributes: { ...others, ...executableAttribute(executable) } };
}
