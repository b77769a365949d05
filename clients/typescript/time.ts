import { AfsError } from '../../common/errors.js';

/** A `Date`, or ISO 8601 text with a zone, such as `2027-01-31T09:00:00Z`. */
export type Time = Date | string;

/** A time as the service takes it. The service checks text, and `name` is the option that an error blames. */
export function encodeTime(time: Time | undefined, name: string): string | undefined {
  // A file's route takes an empty parameter for none, and would give the present file.
  if (time === '')
    throw new AfsError('invalid_request', `The option ${name} is empty. Give a time such as 2027-01-31T09:00:00Z.`);
  if (!(time instanceof Date)) return time;
  if (Number.isNaN(time.getTime())) throw new AfsError('invalid_request', `The option ${name} is an invalid Date.`);
  return time.toISOString();
}
