// How reading a document of any office program ends, if not with its text.
import { isAfsError } from '../../../common/errors.js';
import { markedLocation } from '../locations.js';
import { damaged, tooLarge, unreadable } from '../refusals.js';

/** A handler for `.catch`. Whatever a reader throws, other than a refusal, means that the file is not what it seems. */
export const reportAsDamage =
  (format: string) =>
  (error: unknown): never => {
    if (isAfsError(error)) throw error;
    // yauzl's words for a part that outgrows the size that the ZIP declares.
    if (error instanceof Error && error.message.startsWith('too many bytes')) {
      throw tooLarge('unpacks to more than it declares, so it is damaged or a zip bomb. Save a new copy');
    }
    throw damaged(format, error);
  };

/** Office writes descriptions of pictures automatically, so they do not count as text. */
const hasOwnWords = (text: string): boolean =>
  text.split('\n').some((line) => line !== '' && !markedLocation(line) && !line.startsWith('Image: '));

/** Gives the text back, unless all that the document says is in its pictures. */
export function checkHasWords(text: string, hasPictures: boolean): string {
  if (!hasPictures || hasOwnWords(text)) return text;
  throw unreadable('has pictures but no text, as a scan does. Save it as PDF, whose pages are read by OCR');
}
