import { parseRuleAdvice } from '../../../common/rules/advice.js';
import { messageOf, shown } from '../ui/format.js';
import { Icon } from '../ui/icon.js';

/** A form's label for each of the API's names. */
type Labels = Record<string, string>;

const FIELD_IN_REFUSAL = /"(?:settings\.)?(\w+)[\w.]*":?/g;
/** A quoted text is the user's own, and is matched only to be passed over. */
const NAME_IN_SENTENCE = /"(?:[^"\\]|\\.)*"|\b(?:The setting|(in|use|what|and|allows)) (\w+(?:\.\w+)?)/g;

/** The service names a field as the API does. This puts the form's label in its place. */
function inFormWords(text: string, labels: Labels): string {
  const labelOf = (name = '') => (Object.hasOwn(labels, name) ? `“${labels[name]}”` : undefined);
  const advice = parseRuleAdvice(text);
  if (advice) {
    const lead = inFormWords(`${advice.lead} ${advice.rule}`, labels);
    return [`${lead}, with one glob on each line:`, ...advice.globs.map(shown)].join('\n');
  }
  const [, issues] = /^Invalid [\w ]+: (.*)/s.exec(text) ?? [];
  if (issues) return issues.replace(FIELD_IN_REFUSAL, (whole, name) => labelOf(name) ?? whole);
  return text
    .replace(/set it with "closed": false\.$/, 'tick “Open it again” and save.')
    .replace(NAME_IN_SENTENCE, (whole, word, name) => (labelOf(name) ? [word, labelOf(name)].join(' ').trim() : whole));
}

/** A handler for `.catch`. */
export const rewording =
  (labels: Labels) =>
  (cause: unknown): never => {
    throw new Error(inFormWords(messageOf(cause), labels), { cause });
  };

export const listIn = (text: string, separator: string): string[] =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

export const Warnings = ({ warnings = [], labels }: { warnings?: string[]; labels: Labels }) => (
  <>
    {warnings.map((warning) => (
      <p key={warning} class="note warn">
        <Icon name="alert" />
        <span>{inFormWords(warning, labels)}</span>
      </p>
    ))}
  </>
);
