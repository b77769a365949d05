import type { DraftAnswer, MergeRequest } from '../../common/contract/drafts.js';
import { parentOf } from '../../common/paths.js';
import { checkOutcome } from './answers.js';
import { chat } from './chat-clients.js';
import { checkReview } from './draft-answers.js';
import type { DraftLedger } from './draft-ledger.js';
import { changeFiles, outcomeOf, perform, undo } from './file-clients.js';
import { describeIntent, Family } from './ledger.js';
import type { Merge } from './merge-ledger.js';
import { after } from './virtual-time.js';
import { makeWish } from './wishes.js';
import { showDraftId, type User, type World } from './world.js';

/* Clients that work in a draft, and those that review, merge and discard one. */

type Review = Merge['review'] & { answer: DraftAnswer };

export function actOnDraft(world: World): Promise<void> {
  const { dice, drafters, users } = world;
  const drafter = dice.chance(0.6) ? drafters[0] : dice.pick(drafters);
  const { draft } = drafter;
  const reviewer = draft.root && dice.chance(0.6) ? users.ann : users.owner;
  const weight = draft.entries.size > 0 ? 1 : 0.1;
  return dice.weighted([
    [66, () => changeFiles(world, drafter)],
    [6, () => chat(world, drafter)],
    [5, () => retryAfterMerge(world, drafter, reviewer)],
    [22 * weight, () => reviewAndMerge(world, reviewer, draft)],
    [2 * weight, () => discard(world, reviewer, draft)],
  ])();
}

const routeOf = (user: User, draft: DraftLedger) => `/v1/drafts/${showDraftId(user, draft)}`;

async function review(world: World, user: User, draft: DraftLedger): Promise<Review | undefined> {
  const request = world.request(world.begin(`${user.name}'s review of ${draft.name}`, { kind: 'read', draft }));
  const answer = await world.send(user, request, (api) => api.get(routeOf(user, draft)));
  if (answer?.status !== 200) return undefined;
  checkReview(request, user.top, answer.json);
  return { answer: answer.json, text: answer.text, startedAt: request.startedAt, endedAt: request.endedAt };
}

/** Gives the family of the merge's change set. */
async function merge(world: World, user: User, draft: DraftLedger, review: Review, body: MergeRequest) {
  const family = new Family();
  // With an id of the caller's choice, a merge can be undone although it has stopped part way.
  if (showDraftId(user, draft) === draft.id && world.dice.chance(0.2))
    family.ids.push(`review-${user.families.length}`);
  user.families.push(family);
  const merge: Merge = { body, top: user.top, review, operations: [] };
  draft.merges.all.push(merge);
  let isDone = false;
  const call = async (api, headers) => {
    const answer = await api.post(`${routeOf(user, draft)}/merge`, body, headers);
    if (answer.status === 200 && !body.dryRun)
      [family.ids[0], merge.changeSet, isDone] = [answer.json.id, answer.json.id, true];
    return answer;
  };
  await perform(world, user, { kind: 'merge', draft, merge }, call, family);
  merge.endedAt = world.ledger.now;
  if (isDone && merge.operations.length === 1) merge.overAt ??= merge.endedAt;
  return family;
}

async function reviewAndMerge(world: World, user: User, draft: DraftLedger): Promise<void> {
  const { dice } = world;
  const seen = await review(world, user, draft);
  if (!seen) return;
  const { revision, files, conflicts } = seen.answer;
  const some = files.filter(() => dice.chance(0.5)).map(({ path }) => (dice.chance(0.2) && parentOf(path)) || path);
  const paths = some.length > 0 && dice.chance(0.3) ? some : undefined;
  const settled = conflicts.filter(({ path }) => (!paths || paths.includes(path)) && dice.chance(0.95));
  const resolve = [...new Map(settled.map(({ path, etag }) => [path, etag]))].map(([path, etag]) => ({
    path,
    use: dice.pick(['draft', 'current'] as const),
    etag: dice.chance(0.5) ? etag : undefined,
  }));
  const body = {
    revision: dice.chance(0.4) ? revision : undefined,
    paths,
    resolve: resolve.length > 0 ? resolve : undefined,
    dryRun: dice.chance(0.05) || undefined,
  };
  if (dice.chance(0.2)) await world.pause();
  const [family] = await Promise.all([
    merge(world, user, draft, seen, body),
    dice.chance(0.6) && goOn(world, user, draft),
  ]);
  if (family.ids.length > 0 && dice.chance(0.15)) await undo(world, user, family);
}

/** The agent misses an answer, and its retry comes only after the draft has been merged. */
async function retryAfterMerge(world: World, user: User, reviewer: User): Promise<void> {
  const { intent, tool, route } = makeWish(world, user);
  const headers = { 'idempotency-key': `key-${++user.keysUsed}` };
  const call = (api) => (route ? route(api, headers) : api.tool(...tool, headers));
  const operation = world.begin(`${user.name}'s keyed ${describeIntent(intent)}, whose answer is missed`, intent);
  await world.send(user, world.request(operation), call);
  operation.hadFault = true;
  await reviewAndMerge(world, reviewer, user.draft);
  const last = await world.sendUntilAnswered(user, operation, call);
  if (last) checkOutcome(world.ledger, last.request, outcomeOf(user, last.answer));
}

/** While a draft is being merged, the agent or a colleague goes on with one of its files, or somebody discards it. */
async function goOn(world: World, reviewer: User, draft: DraftLedger): Promise<void> {
  const { dice, drafters, users } = world;
  const user = dice.chance(0.75) ? drafters.find((it) => it.draft === draft) : users.ann;
  const aim = dice.pick([...draft.entries.keys()].filter((key) => key.startsWith(user.home)));
  await after(dice.between(0, 200));
  // The moments between the merge's first write and its last are few, so some clients wait for them.
  for (let waits = dice.pick([0, 50]); waits > 0 && !draft.merges.isUnderWay; waits--) await after(10);
  if (dice.chance(0.15)) return discard(world, reviewer, draft);
  const kind = dice.pick(['append', 'append', 'append', 'edit', 'delete', 'moveFile']);
  await changeFiles(world, user, makeWish(world, user, kind, aim));
}

async function discard(world: World, user: User, draft: DraftLedger): Promise<void> {
  const { dice } = world;
  const path = dice.chance(0.5) ? dice.pick([...draft.entries.keys()]) : undefined;
  const route = routeOf(user, draft) + (path ? `?path=${path.slice(user.top.length)}` : '');
  await perform(world, user, { kind: 'discard', draft, path }, (api, headers) =>
    api.call('DELETE', route, undefined, headers),
  );
}

/** Settles each conflict for the draft if that can be done. Dropping one change may bring another into conflict. */
async function settleAll(world: World, user: User, draft: DraftLedger, { files, conflicts }: DraftAnswer) {
  const uses = new Map<string, 'draft' | 'current'>(conflicts.map(({ path }) => [path, 'draft']));
  const listResolutions = () => [...uses].map(([path, use]) => ({ path, use }));
  for (let tries = 0; tries < 10 && uses.size > 0; tries++) {
    const request = world.request(world.begin(`a dry run of ${draft.name}`, { kind: 'read', draft }));
    const body = { dryRun: true, resolve: listResolutions() };
    const { json } = await world.send(user, request, (api) => api.post(`${routeOf(user, draft)}/merge`, body));
    const open = json.files.filter(({ action }) => action === 'conflict');
    if (open.length === 0) break;
    // Files that a move ties together can only be dropped together.
    const dropped = new Set(open.map(({ path }) => path));
    for (const name of dropped) {
      for (const { path, from = path } of files) if ([path, from].includes(name)) dropped.add(path).add(from);
      uses.set(name, 'current');
    }
  }
  return listResolutions();
}

/** Once the faults have ended, each draft can be merged, and then stores no entry. */
export async function mergeAllDrafts(world: World): Promise<void> {
  const { ledger, cluster, users } = world;
  for (const draft of ledger.drafts) {
    // The first try may only finish a merge that had stopped.
    for (let tries = 0; tries < 2 && draft.entries.size > 0; tries++) {
      const seen = await review(world, users.owner, draft);
      if (!seen) break;
      const resolve = await settleAll(world, users.owner, draft, seen.answer);
      await merge(world, users.owner, draft, seen, { revision: seen.answer.revision, resolve });
    }
    const [left] = (await cluster.bucket.list({ prefix: draft.prefix })).objects;
    ledger.check(!left, `stuck: with no more faults, the merges of ${draft.name} leave ${left?.key}`);
  }
}
