import { AfsError, isAfsError } from '../../common/errors.js';
import { type FileKind, kindByName, type UnreadableKind } from '../../common/file-kinds.js';
import { formatBytes } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { findRefusedFormat, type RefusedFormat } from '../../common/refused-formats.js';
import { DOCUMENT_LIMITS } from './limits.js';

/** Every refusal starts with these words. The converters do not know the file's name, which `addFileName` adds. */
const SUBJECT = 'The file ';

export const unreadable = (reason: string, cause?: unknown): AfsError =>
  new AfsError('unsupported_encoding', `${SUBJECT}${reason}.`, { cause });

export const tooLarge = (reason: string): AfsError => new AfsError('too_large', `${SUBJECT}${reason}.`);

export const damaged = (format: string, cause?: unknown): AfsError =>
  unreadable(`is damaged or incomplete, or is not ${format}. Upload it again, or save a new copy`, cause);

export const passwordProtected = (): AfsError => unreadable('is protected by a password. Upload a copy without one');

export const tooMuchText = (): AfsError =>
  tooLarge(`has more than ${formatBytes(DOCUMENT_LIMITS.textBytes)} of text, the limit for a document. Split it`);

const explainFormat = ({ noun, advice }: RefusedFormat): string => `is ${noun}, which cannot be read. ${advice}`;

export function unreadableKindError(kind: UnreadableKind): AfsError {
  const format = findRefusedFormat(kind);
  return format ? unreadable(explainFormat(format)) : passwordProtected();
}

export const wrongKind = (kind: FileKind | undefined, wanted: string): AfsError =>
  unreadable(kind ? `is not ${wanted}: its format is ${kind}` : `is not ${wanted}`);

/** Throws if a file is too large to convert. A caller that knows the size can ask before it downloads. */
export function checkFileSize(size: number, name: string): void {
  if (size <= DOCUMENT_LIMITS.fileBytes) return;
  // It would be of no use to make such a file smaller.
  const format = findRefusedFormat(kindByName(name));
  const limit = formatBytes(DOCUMENT_LIMITS.fileBytes);
  const reason = format ? explainFormat(format) : `is larger than ${limit}, the most that can be converted`;
  throw new AfsError('too_large', `${SUBJECT}${quote(name)} ${reason}.`);
}

/** A handler for `.catch` that puts the file's name into a refusal. */
export function addFileName(name: string): (error: unknown) => never {
  return (error) => {
    if (!isAfsError(error) || !error.message.startsWith(SUBJECT)) throw error;
    const message = `${SUBJECT}${quote(name)} ${error.message.slice(SUBJECT.length)}`;
    throw new AfsError(error.code, message, { cause: error.cause });
  };
}
