import type { ErrorCode } from '../../common/errors.js';
import type { ShownImage } from './convert.js';

/*
 * A view is what a reading tool sees in place of a document's or an image's bytes. It is derived, and never written back.
 * This folder has the converters and runs them in a thread. `files/views/` caches what they give.
 */

/** Which view of a file: a document's text, an image fit for a model, or one page of either as both. */
export type ViewName = 'text' | 'image' | `page-${number}`;

export interface Refusal {
  code: Extract<ErrorCode, 'too_large' | 'unsupported_encoding' | 'invalid_request'>;
  /** It names the file. */
  message: string;
  /** Set if the cause may be the machine and not the file: when to try again, in milliseconds since the epoch. */
  retryAt?: number;
}

export type Outcome<Result> = { result: Result; refusal?: undefined } | { result?: undefined; refusal: Refusal };

/** What came of converting a file. It is plain data, so that it can leave a thread and be stored. */
export interface Conversion {
  /** In UTF-8. It is empty with a refusal. It may have scans' lines, which no reader must see. */
  text: Uint8Array;
  image?: ShownImage;
  /** With `image`. */
  pageCount?: number;
  /** The file is an image. If OCR finds no writing in it, it has no text at all. */
  isPicture?: boolean;
  refusal?: Refusal;
}

/** Time is the only limit that the same file may keep on another try. */
export const ranOutOfTime = ({ refusal }: { refusal?: { code: ErrorCode; retryAt?: number } }): boolean =>
  refusal?.code === 'too_large' && refusal.retryAt !== undefined;

export const refused = (refusal: Refusal): Conversion => ({ text: new Uint8Array(), refusal });
