import type { WorkspaceSettings } from '../../common/contract/workspace-settings.js';
import { normalizeDirectory, prefixOf } from '../../common/paths.js';
import type { Files } from '../file-api/files.js';

/* A conversation file quotes a user's sessions, which are private even where files are shared. */

/** Whether a root is this user's own: it ends in their name, or has that after `users`. */
export const isRootOf = (subject: string, root = ''): boolean =>
  `/${root}`.endsWith(`/${subject}`) || `/${root}/`.includes(`/users/${subject}/`);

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
