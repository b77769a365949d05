import { randomId } from '../ids.js';

/*
 * An undo may keep a spare copy of a file while it runs. The spare's path is the file's own with a suffix on one of its
 * names, so that every rule which hides the file can hide the spare too.
 */

const SUFFIX = /\.undo-[0-9a-z]{8}(?=\/|$)/;

/** `marked` is the path itself, or the directory above it whose name gets the suffix. */
export const nameSpare = (path: string, marked: string): string =>
  `${marked}.undo-${randomId(8)}${path.slice(marked.length)}`;

/** The path of the file that a spare is a copy of. Any other path stays as it is. */
export const withoutSpareSuffix = (path: string): string => path.replace(SUFFIX, '');
