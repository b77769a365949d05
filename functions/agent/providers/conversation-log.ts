import { AfsError, isAfsError } from '../../../common/errors.js';
import { tryParseJson } from '../../../common/parse-json.js';
import { quote } from '../../../common/quote.js';
import type { WriteOptions } from '../../files/write-options.js';
import type { Workspace } from '../../tools/sets/workspace/workspace.js';
import { replyOf, type Turn } from '../sessions/records.js';

function entriesIn(text: string): unknown[] {
  const entries = tryParseJson(text.trim() || '[]');
  if (Array.isArray(entries)) return entries;
  throw new AfsError('conflict', 'It does not hold a JSON array, and was left as it is. Mend it or move it away.');
}

/**
 * Adds a turn's exchange to the day's conversation file, and gives a warning if the file cannot take it. The write is
 * outside the turn's change set: the log tells what was said, which an undo does not alter.
 */
export async function logExchange(workspace: Workspace, turn: Turn, now: number, options: WriteOptions) {
  const path = workspace.pathFor('conversation', turn.createdAt);
  const exchange = [
    { role: 'user', content: turn.message, timestamp: new Date(turn.createdAt).toISOString() },
    { role: 'assistant', content: replyOf(turn), timestamp: new Date(now).toISOString() },
  ];
  const add = (text: string) => `${JSON.stringify([...entriesIn(text), ...exchange], null, 2)}\n`;
  try {
    await workspace.files.edit(path, add, { ...options, initial: '' });
    return undefined;
  } catch (error) {
    if (!isAfsError(error) || ['unavailable', 'outcome_unknown'].includes(error.code)) throw error;
    return `The exchange was not added to ${quote(path)}. ${error.message}`;
  }
}
