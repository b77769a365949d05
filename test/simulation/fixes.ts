import type { Patch } from './simulate.js';

/*
 * Each entry takes one safeguard out of the source, as it is bundled. The simulation must then find a violation, or it
 * could not be trusted to notice if that safeguard broke.
 */

const FILES = 'functions/files';
const DRAFTS = 'functions/drafts';

export const WITHOUT: Record<string, Patch[]> = {
  'locks on moves and jobs': [
    [`${FILES}/locks/claims.ts`, "...claimPath(scope, normalizeDirectory(from), kind === 'copy'),", ''],
    [`${FILES}/locks/claims.ts`, 'to === undefined ? []', 'true ? []'],
  ],
  'the lock that an undo takes': [
    ['functions/history/undo.ts', 'await withLock(scope, lock,', 'await withLock(scope, { claims: [] },'],
  ],
  'a new plan for a job with no key': [
    ['functions/jobs/directory-job.ts', 'state && operation ?', 'state && (operation || !state.finished) ?'],
  ],
  "a job's look at the target before it deletes a source": [
    ['functions/jobs/run-step.ts', 'if (!keptAt || this.written.has(keptAt.key)) return true;', 'return true;'],
  ],
  "a file move's look at the target when it is retried": [[`${FILES}/move.ts`, 'if (!replayed) return;', 'return;']],
  "a batch's memory of its plan": [
    ['functions/jobs/batch-job.ts', 'earlier && (await jobs.load(earlier, call))', 'undefined'],
  ],
  'keeping the executable bit in an overwrite': [
    ['functions/storage/executable.ts', '(current !== null && isExecutable(current))', 'false'],
  ],
  'taking back a stale copy': [['functions/jobs/run-step.ts', 'if (put && !put.reverts) {', 'if (false) {']],
  'finishing a half-made move': [['functions/jobs/directory-plan.ts', 'isLeftover(target, source)', 'false']],
  "an undo's look at the source of a half-made move": [
    ['functions/history/undo-states.ts', 'if (!run?.halfMove || !run.after) return {};', 'return {};'],
  ],
  'telling a file from its copy in an undo': [
    [`${FILES}/lineage.ts`, 'hasId(later) && hasId(earlier) && !continues(later, earlier)', 'false'],
    ['functions/history/undo-states.ts', 'return continues(head, earlier);', 'return true;'],
  ],
  "the order of an undo's writes": [
    ['functions/history/merge/order-steps.ts', '...(destination ? [destination.key] : [])', ''],
    ['functions/history/merge/order-steps.ts', 'keptAt: keptAtOf(file)', 'keptAt: file.keptAt'],
  ],
  "an undo's memory of its key": [['functions/history/undo.ts', 'if (earlier) return earlier;', '']],
  "a write's memory of its key": [
    ['functions/http/short-receipt.ts', 'anchors[writeId] ?? stored.anchor(writeId, base, options)', 'undefined'],
  ],
  "the source's state in the approval of a file": [[`${FILES}/commit.ts`, 'content?.sourceEtag ?', 'false ?']],
  "the sources' state in the approval of a directory": [
    ['functions/jobs/directory-job.ts', 'pinsSources: options.inspect !== undefined', 'pinsSources: false'],
  ],
  'undoing a completion that failed': [['functions/agent/turns/rollback.ts', 'await undoToEnd(run, undo);', '']],
  'a turn of its own for each completion with no key': [
    [
      'functions/http/chat/turn-request.ts',
      'const key = readIdempotencyKey(request);',
      "const key = readIdempotencyKey(request) ?? (request.url.endsWith('/completions') ? fresh.fingerprint : undefined);",
    ],
  ],
  'keeping private sessions out of the conversation file': [
    ['functions/http/chat/turn-host.ts', 'const keepsLog = privileged ||', 'const keepsLog = true ||'],
  ],
  "the conditional release of a draft's entry": [
    [`${DRAFTS}/release.ts`, 'newest.get(key) === versionId', 'true'],
    [`${DRAFTS}/release.ts`, 'draft.entryKey(key), ifMatch: etag', 'draft.entryKey(key)'],
  ],
  'the rebase of an entry that is written during a merge': [
    [`${DRAFTS}/release.ts`, "if (!merged || key.endsWith('/')) return true;", 'return true;'],
  ],
  'the shortened trail of real files in a draft': [
    ['functions/layers/draft/store.ts', 'versionId === undefined ? 1 : 2', 'Infinity'],
  ],
  "the merge's lock on its draft": [[`${DRAFTS}/merge.ts`, 'claimDraft(name.folder),', '']],
  "the merge's check of its revision": [[`${DRAFTS}/merge.ts`, 'options.revision !== revision', 'false']],
  'finishing a merge that stopped part way': [
    [`${DRAFTS}/merge.ts`, 'earlier && (isRepeat || !earlier.state.finished)', 'false'],
  ],
  "giving a real file to only one of a draft's changes": [
    [`${DRAFTS}/file-states.ts`, 'if (owned.has(key))', 'if (owned.has(key) && states.isStandIn)'],
  ],
};
