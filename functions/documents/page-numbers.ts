import { AfsError } from '../../common/errors.js';

export function checkPageNumber(number: number, pageCount: number): void {
  if (Number.isInteger(number) && number >= 1 && number <= pageCount) return;
  const pages = pageCount === 1 ? 'It has only page 1' : `Its pages are 1 to ${pageCount}`;
  throw new AfsError('invalid_request', `The file has no page ${number}. ${pages}.`);
}
