import type { WorkspaceSettings } from '../../contract/workspace-settings.js';
import { AfsError, isAfsError } from '../../core/errors.js';
import { normalizeDirectory, prefixOf } from '../../core/paths.js';
import { quote } from '../../core/quote.js';
import type { Files } from '../../files/files.js';
import type { WriteOptions } from '../../files/write-options.js';
import type { Workspace } from '../../tools/sets/workspace/workspace.js';
import { replyOf, type Turn } from '../sessions/records.js';

/** Matches the end of a conversation file's path, whatever its day. */
function logPattern({ writeRoot, purposes }: WorkspaceSettings): string {
  return (prefixOf(normalizeDirectory(writeRoot)) + purposes.conversation)
    .normalize('NFC')
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replaceAll('YYYY-MM-DD', '\\d{4}-\\d\\d-\\d\\d')
    .replaceAll('<timestamp>', '[\\d_]+');
}

/**
 * The files without the conversation files that quote others' sessions: those of the roots beneath the caller's and,
 * unless the caller keeps it, the one at the caller's own top.
 */
export function withoutOthersLogs(files: Files, settings: WorkspaceSettings, { keepsLog }: { keepsLog: boolean }) {
  const isOthers = new RegExp(`${keepsLog ? '/' : '(^|/)'}${logPattern(settings)}$`, 'i');
  const reason = "it may hold other users' conversations";
  return files.restrict((_, path) => (isOthers.test(path) ? reason : undefined), true);
}

function entriesIn(text: string): unknown[] {
  try {
    const entries = JSON.parse(text.trim() || '[]');
    if (Array.isArray(entries)) return entries;
  } catch {
    // Reported below.
  }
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
