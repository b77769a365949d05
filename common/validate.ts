import type { z } from 'zod';
import { AfsError } from './errors.js';
import { checkJsonValue } from './json-size.js';
import { quote } from './quote.js';

const NAMED_ISSUES = 5;

const COUNTED: Record<string, string> = { string: 'character', array: 'item' };

function bound({ origin }: { origin: string }, relation: string, limit: number | bigint): string {
  const unit = COUNTED[origin];
  const amount = `${relation} ${limit.toLocaleString('en')}`;
  return unit ? `must have ${amount} ${unit}${limit === 1 ? '' : 's'}` : `must be ${amount}`;
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const path = issue.path.join('.');
  if (issue.code === 'unrecognized_keys') {
    const names = issue.keys.slice(0, NAMED_ISSUES).map((key) => quote(path ? `${path}.${key}` : key, 60));
    return `${names.join(', ')} ${names.length > 1 ? 'are' : 'is'} unknown`;
  }
  const subject = path ? quote(path, 60) : 'it';
  if (issue.code === 'too_big')
    return `${subject} ${bound(issue, issue.inclusive ? 'at most' : 'under', issue.maximum)}`;
  if (issue.code === 'too_small')
    return `${subject} ${bound(issue, issue.inclusive ? 'at least' : 'over', issue.minimum)}`;
  if (issue.code !== 'invalid_type') return `${subject}: ${issue.message}`;
  return issue.input === undefined ? `${subject} is missing` : `${subject} must be of type ${issue.expected}`;
}

/** Parses `input`, or throws `invalid_request` with what is wrong, by name. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  subject: string,
  advice = '',
): z.output<Schema> {
  checkJsonValue(input, subject);
  const parsed = schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, NAMED_ISSUES).map(describeIssue).join('; ');
  throw new AfsError('invalid_request', `Invalid ${subject}: ${issues}. ${advice}`.trim());
}

/** Refuses text that could not be stored and read back as it is. */
export function checkText(text: string, what: string): void {
  if (typeof text !== 'string') throw new AfsError('invalid_request', `The ${what} must be a string.`);
  if (!text.isWellFormed()) {
    throw new AfsError('invalid_request', `The ${what} holds half of a surrogate pair. Send whole characters.`);
  }
  if (text.includes('\0')) {
    const cause = `The ${what} holds a NUL character, which would make the file binary.`;
    throw new AfsError('invalid_request', `${cause} Upload bytes with PUT /v1/files/{path}.`, {
      forModel: ({ name }) => `${cause} Call ${name} again without it.`,
    });
  }
}
