import type { WriteAnswer } from '../../common/contract/files.js';
import type { CallOptions } from '../../common/deadline.js';
import { isAfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { finishAll } from '../core/finish-all.js';
import { type OpenObject, readAll } from '../storage/bodies.js';
import { type Swapped, swap, swapOut } from '../storage/compare-and-swap.js';
import { inheritCreationTime } from '../storage/creation-time.js';
import type { Body, HeadOptions, ObjectHead } from '../storage/object-store.js';
import { Journal, type MoveSource, type WriteJournal } from './change-sets/journal.js';
import { type CopiedContent, inheritLineage } from './lineage.js';
import { checkNameIsFree } from './name-clashes.js';
import { findAimedKey, noteIfRebuildable, rebuildAnswer, refuseIfTraceIsGone } from './repeats.js';
import { readClock, type Scope, type Target } from './scope.js';
import { describeChange, getCompareLimit, TOO_LARGE_TO_COMPARE } from './views/compare.js';
import type { PlannedChange, WriteOptions } from './write-options.js';

/* Every change to a file passes through `commitWrite` or `commitDelete`, or is planned in `uploads.ts`. */

export type Current = ObjectHead & Partial<Pick<OpenObject, 'body'>>;

export type NewContent = Pick<OpenObject, 'body' | 'attributes'> & Partial<CopiedContent>;

interface Plan {
  /** Reads the file as far as the change needs it. By default only its head is read. */
  read?(key: string, options: HeadOptions): Promise<Current | null>;
  /** The caller's answer depends only on the file before and after the change, so a repeat can work it out. */
  isRebuildable?: boolean;
  /** Tells apart several writes of one operation to one file. */
  step?: string;
  /** Is set by a job. It has looked at the file, checked names and quota, and keeps the change set's record itself. */
  job?: { current: Current | null; journal: WriteJournal };
}

export interface WritePlan extends Plan {
  kind: 'overwrite' | 'append' | 'edit';
  move?: MoveSource;
  /** The new content, or `undefined` to leave the file alone. Runs again after each conflict. */
  change(current: Current | null): Promise<NewContent | undefined> | NewContent | undefined;
}

interface DeletePlan extends Plan {
  movedTo?: string;
  /** False leaves the file alone. Runs again after each conflict, and may itself write another file. */
  approve?(current: Current): Promise<boolean> | boolean;
}

function swapOptionsFor(scope: Scope, key: string, { read, step, job }: Plan, options: WriteOptions) {
  return {
    ...options,
    read: (signal: AbortSignal): Promise<Current | null> =>
      read?.(key, { signal }) ?? scope.store.head(key, { signal }),
    assume: job?.current,
    step,
  };
}

export async function commitWrite(
  scope: Scope,
  target: Target,
  plan: WritePlan,
  options: WriteOptions,
): Promise<WriteAnswer> {
  return (await commitOrReplay(scope, target, plan, options)).answer;
}

/** As `commitWrite`. `replayed` says that an earlier run of the operation had made the write. */
export async function commitOrReplay(
  scope: Scope,
  target: Target,
  plan: WritePlan,
  options: WriteOptions,
): Promise<{ answer: WriteAnswer; replayed?: boolean }> {
  const { key, earlier } = await findAimedKey(scope, target, 'put', plan.step, options);
  const journal = plan.job?.journal ?? new Journal(scope, key, plan.move, options);
  let nameCheck: Promise<void> | undefined;
  let created: boolean | undefined;

  const swapOptions = { ...swapOptionsFor(scope, key, plan, options), operation: journal.operationFor('put') };
  const swapping = swap(scope.store, key, swapOptions, async (current, attempt) => {
    if (earlier) await refuseIfTraceIsGone(scope, key, earlier.base, attempt);
    const content = await plan.change(current);
    if (!content) return undefined;
    const { body, attributes, lineage = inheritLineage(current) } = content;
    created = !current;
    options.onBase?.(current?.etag ?? null);
    if (!current && !plan.job) nameCheck ??= checkNameIsFree(scope, key, options, plan.move?.from);
    if (options.inspect || options.dryRun) await nameCheck;
    const kind = current || plan.kind === 'append' ? plan.kind : 'create';
    await options.inspect?.(planned(scope, { kind, path: target.path }, current, content, options));
    if (options.dryRun) return undefined;
    const takeQuota = async () => {
      const left = plan.move ? [{ key: plan.move.from, before: body.length, after: 0 }] : [];
      await scope.quota?.take([{ key, before: current?.size ?? 0, after: body.length }, ...left], attempt);
    };
    // The name, the receipt and the change set's entry share one round trip.
    await finishAll(
      plan.job ? undefined : finishAll(nameCheck, options.operation?.receipt?.store()).then(takeQuota),
      journal.intend('put', current, attempt),
    );
    const creation = inheritCreationTime(current, readClock(scope));
    return { body, attributes, metadata: { ...journal.metadata, ...lineage, ...creation } };
  }).finally(() => scope.recent?.directories.delete(key));
  const outcome = await conclude(scope, swapping, journal, plan, options);
  const { written, replayed } = outcome;
  const edit = plan.kind === 'overwrite' ? undefined : plan;
  const rebuilt = replayed && earlier ? await rebuildAnswer(scope, key, earlier, edit, options) : undefined;
  // An ETag is a hash of the whole file, and an append keeps content that the caller may not be allowed to read.
  const hidden = plan.kind === 'append' && !scope.policy.allows('read', target.path) && { etag: undefined };
  const made = rebuilt ?? { ...written, created: replayed ? undefined : created };
  return { answer: { path: target.path, ...made, ...hidden }, replayed };
}

/** False if there was no file, or the plan left it alone. */
export async function commitDelete(
  scope: Scope,
  target: Target,
  plan: DeletePlan,
  options: WriteOptions,
): Promise<boolean> {
  const { key } = await findAimedKey(scope, target, 'delete', plan.step, options);
  const journal = plan.job?.journal ?? new Journal(scope, key, undefined, options);
  let approved = false;
  const unqueued = plan.movedTo !== undefined;
  const swapOptions = {
    ...swapOptionsFor(scope, key, plan, options),
    operation: journal.operationFor('delete'),
    unqueued,
  };
  const swapping = swapOut(scope.store, key, swapOptions, async (current, attempt) => {
    approved = (await plan.approve?.(current)) ?? true;
    if (!approved) return false;
    const kind = plan.movedTo === undefined ? 'delete' : 'move';
    await options.inspect?.(planned(scope, { kind, path: target.path, to: plan.movedTo }, current, null, options));
    if (options.dryRun) return false;
    await finishAll(options.operation?.receipt?.store(), journal.intend('delete', current, attempt));
    return true;
  });
  const outcome = await conclude(scope, swapping, journal, plan, options);
  return outcome.applied || (approved && options.dryRun === true);
}

/** Tells the change set and the receipt how a write has ended. */
async function conclude(
  scope: Scope,
  swapping: Promise<Swapped>,
  journal: WriteJournal,
  plan: Plan,
  options: WriteOptions,
): Promise<Swapped> {
  const outcome = await swapping.catch(async (error) => {
    if (!isAfsError(error, 'outcome_unknown')) await journal.withdraw();
    throw error;
  });
  await journal.confirm(outcome);
  if (plan.isRebuildable) noteIfRebuildable(scope, outcome, options);
  return outcome;
}

function planned(
  scope: Scope,
  change: Pick<PlannedChange, 'kind' | 'path' | 'to'>,
  current: Current | null,
  content: NewContent | null,
  { signal }: CallOptions,
): PlannedChange {
  const after = content?.body;
  const diff = async (): Promise<string> => {
    if (change.to !== undefined) return `Moves ${quote(change.path)} to ${quote(change.to)}.`;
    if (current && !scope.policy.allows('read', change.path)) return 'No diff: this key may not read the file.';
    const maxBytes = getCompareLimit(change.path);
    if (Math.max(current?.size ?? 0, after?.length ?? 0) > maxBytes) return TOO_LARGE_TO_COMPARE;
    const options = { versionId: current?.versionId, maxBytes, signal };
    // A plan may have read only the start of the file.
    const isWhole = current?.body?.length === current?.size;
    const before = current && (isWhole ? current : await scope.store.get(current.key, options))?.body;
    const toState = async (body?: Body | null) => (body ? { key: change.path, body: await readAll(body) } : null);
    return describeChange(scope, await toState(before), await toState(after), { signal });
  };
  const etag = current?.etag ?? null;
  return { ...change, etag: content?.sourceEtag ? `${etag} from ${content.sourceEtag}` : etag, diff };
}
