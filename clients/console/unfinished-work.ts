// What the page holds that the service does not, in sentences. Each is empty if there is nothing to say.
import { listNames } from '../../common/quote.js';
import { remembered } from './account.js';
import { count } from './ui/format.js';
import type { Identity, Visit } from './visit.js';

const JOB = 'A move, copy, delete or undo';

const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

/** What a switch to `next` would lose. What was typed goes along to the same files. */
export function workAtStake(visit: Visit | undefined, next?: Identity): string {
  if (!visit?.workspace) return '';
  const { edits, unsent, uploads, hasJob } = visit.workspace;
  const typed = sentences(
    edits.paths.length > 0 && `Your edits to ${listNames(edits.paths)} are not saved.`,
    unsent.value.text.trim() && 'Your chat message is not sent.',
  );
  return sentences(
    !visit.sharesFilesWith(next) && typed,
    remembered('afs-unanswered') && 'Your last chat message has had no answer.',
    uploads.unfinished.length > 0 && `${count(uploads.unfinished.length, 'upload')} will be cancelled.`,
    hasJob && !visit.hasEnded && `${JOB} is under way, and may be left part done.`,
  );
}

/** What stops halfway if the visit ends now, to be told afterwards. */
export function workCutShort(visit: Visit | undefined): string {
  if (!visit?.workspace || visit.hasEnded) return '';
  const { uploads, hasJob } = visit.workspace;
  const paths = uploads.unfinished.map(({ path }) => path);
  return sentences(
    paths.length > 0 && `${count(paths.length, 'upload')} did not finish: ${listNames(paths)}.`,
    hasJob && `${JOB} may be part done. History shows how far it came.`,
  );
}
