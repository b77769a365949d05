import { LIMITS } from '../limits.js';
import { tryParseJson } from '../parse-json.js';
import { quote } from '../quote.js';

/* A message about a key's rules may end with the right globs, in JSON. The command and the console show them in their own form. */

const ADVICE = /^(.*) (read|write|deny|readOnly): (\[".*"\])\.$/s;

/** The end of such a message. */
export const formatRuleAdvice = (rule: string, globs: string[]): string =>
  `${rule}: [${globs.map((glob) => quote(glob, LIMITS.patternLength)).join(', ')}].`;

/** `lead` is all that comes before the rule's name. It gives nothing for a message without such an end. */
export function parseRuleAdvice(message: string): { lead: string; rule: string; globs: string[] } | undefined {
  const [, lead = '', rule = '', list = ''] = ADVICE.exec(message) ?? [];
  const globs = tryParseJson(list) as string[] | undefined;
  return globs && { lead, rule, globs };
}
