import type { SearchRequest } from '../../../common/contract/search.js';
import { AfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { escapeInvisible } from '../../../common/quote.js';
import { escapeText, isValid, NO_WORD_AFTER, NO_WORD_BEFORE } from '../../text/characters.js';
import { translate } from './dialects.js';
import { requiredLiterals } from './literals.js';
import { notesOn, notesOnLiteral, type PatternNotes } from './pattern-notes.js';

export interface Pattern {
  /** Compiled in the worker thread, since to fold the case of Unicode's classes takes milliseconds each. */
  source: string;
  flags: string;
  /** Every matching line holds one of these, in some ASCII letter case. Absent if that cannot be said of any. */
  literals?: string[];
  notes: PatternNotes;
}

type PatternRequest = Pick<SearchRequest, 'pattern' | 'caseSensitive' | 'literal' | 'wholeWord'>;

export function compilePattern(request: PatternRequest): Pattern {
  const { pattern } = request;
  if (typeof pattern !== 'string') throw new AfsError('invalid_pattern', 'The pattern must be a string.');
  if (pattern.length > LIMITS.patternLength) {
    throw new AfsError('invalid_pattern', `The pattern is longer than ${LIMITS.patternLength} characters. Shorten it.`);
  }
  if (request.literal) {
    const notes = notesOnLiteral(pattern);
    return { ...compile(escapeText(pattern.normalize('NFC')), !request.caseSensitive, request), notes };
  }
  // Under the u flag, half of a surrogate pair matches nothing.
  if (/\\ud[89ab]/i.test(pattern) && isValid(pattern, '')) return withoutUnicode(request);
  try {
    const translation = translate(pattern);
    const ignoreCase = translation.ignoreCase ?? !request.caseSensitive;
    return { ...compile(translation.source, ignoreCase, request), notes: notesOn(translation, ignoreCase) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    if (!/\\[pPuN]\{|\[:/.test(pattern) && isValid(pattern, '')) return withoutUnicode(request);
    const flaw = escapeInvisible(error.message.split(': ').at(-1) ?? '');
    throw new AfsError(
      'invalid_pattern',
      `The pattern is not a valid regular expression: ${flaw}. Use JavaScript's syntax, with a backslash before a literal ( [ * + or ?.`,
    );
  }
}

function compile(source: string, ignoreCase: boolean, { wholeWord }: PatternRequest): Omit<Pattern, 'notes'> {
  // This throws for a source that is not valid. It is checked alone, since a group around it would let `a)(b` pass.
  // Unicode properties have been checked already, and are slow to parse.
  new RegExp(source.replace(/\\p\{[^}]*\}/g, '\\d'), 'u');
  return {
    source: wholeWord ? `${NO_WORD_BEFORE}(?:${source})${NO_WORD_AFTER}` : source,
    flags: ignoreCase ? 'isu' : 'su',
    literals: requiredLiterals(source),
  };
}

/** For the few patterns that JavaScript takes only without the `u` flag, such as one that repeats a lookahead. */
function withoutUnicode({ pattern, caseSensitive, wholeWord }: PatternRequest): Pattern {
  const note = "The pattern uses JavaScript's older syntax, in which \\w and \\b know ASCII letters only.";
  return {
    source: wholeWord ? `(?<!\\w)(?:${pattern})(?!\\w)` : pattern,
    flags: caseSensitive ? 's' : 'is',
    notes: { always: [], ifNoMatch: [note] },
  };
}
