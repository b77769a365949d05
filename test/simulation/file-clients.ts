import type { Answer, Api } from '../support/api.js';
import { checkOutcome, type Outcome } from './answers.js';
import { checkDraftOutcome } from './draft-answers.js';
import { describeIntent, Family, type Intent, type Request } from './ledger.js';
import { makeWish } from './wishes.js';
import type { User, World } from './world.js';

/* Clients of the file routes, the tools and undo. */

type Call = (api: Api, headers: Record<string, string>) => Promise<Answer>;

/** What people send again without a key, when they do not know how it ended. */
const REPEATED = ['move', 'copy', 'removeTree', 'unzip', 'undo', 'rewind', 'merge', 'discard'];

export async function changeFiles(world: World, user: User, wish = makeWish(world, user)): Promise<void> {
  const { dice } = world;
  const { intent, tool, route } = wish;
  const call: Call = route && (!tool || dice.chance(0.6)) ? route : (api, headers) => api.tool(...tool, headers);
  if (intent.kind === 'purge' || dice.chance(0.3)) return void (await perform(world, user, intent, call));

  const sets = user.families.filter(({ ids }) => ids[0]?.startsWith('set-'));
  let family = dice.chance(0.5) ? dice.pick(sets.slice(-2)) : undefined;
  if (!family) {
    family = new Family();
    family.ids.push(`set-${sets.length}`);
    user.families.push(family);
  }
  const wentWrong = await perform(world, user, intent, call, family);
  // People undo what has given them trouble.
  if (wentWrong && !user.draft && dice.chance(0.4)) await world.pause().then(() => undo(world, user, family));
}

/** Undoes a recent change set or turn, which may still be running, or redoes one that was undone. */
export async function undo(world: World, user: User, chosen?: Family): Promise<void> {
  const { dice } = world;
  const family =
    chosen ?? dice.pick(user.families.filter(({ ids }) => ids.length > 0).slice(dice.chance(0.7) ? -2 : -8));
  if (!family) return changeFiles(world, user);
  family.undoneAt ??= world.ledger.now;
  const depth = dice.chance(0.7) ? family.ids.length - 1 : dice.between(0, family.ids.length - 1);
  const call: Call = async (api, headers) => {
    const answer = await api.post(`/v1/changes/${family.ids[depth]}/undo`, {}, headers);
    if (answer.status === 200) family.ids[depth + 1] = answer.json.id;
    return answer;
  };
  await perform(world, user, { kind: 'undo', path: family.ids[depth] }, call, family, depth % 2 ? 'redo' : 'undo');
}

/** Sends a wish as a client would, with or without a key. It gives true if something went wrong on the way. */
export async function perform(
  world: World,
  user: User,
  intent: Intent,
  call: Call,
  family?: Family,
  kind: string = user.draft ? `draft's ${intent.kind}` : intent.kind,
) {
  const { dice, ledger } = world;
  const check = (request: Request, answer: Answer) =>
    intent.draft
      ? checkDraftOutcome(request, outcomeOf(user, answer))
      : checkOutcome(ledger, request, outcomeOf(user, answer));
  const isKeyed = dice.chance(0.5);
  const description = `${user.name}'s ${isKeyed ? 'keyed ' : ''}${describeIntent(intent)} in ${family?.ids[0] ?? 'no set'}`;
  const inSet = family?.ids[0] && intent.kind !== 'undo' ? { 'x-change-set': family.ids[0] } : {};
  if (isKeyed) {
    const headers = { ...inSet, 'idempotency-key': `key-${++user.keysUsed}` };
    const operation = world.begin(description, intent, family);
    // A client that gives up waiting sends its retry while the first try still runs.
    const twin = dice.chance(0.1) && world.send(user, world.request(operation), (api) => call(api, headers));
    if (twin) operation.hadFault = true;
    const last = await world.sendUntilAnswered(user, operation, (api) => call(api, headers));
    await twin;
    if (last) check(last.request, last.answer);
    world.countEnding(kind, endingOf(last?.answer));
    return operation.hadFault;
  }
  for (let tries = 1; ; tries++) {
    const request = world.request(world.begin(description, intent, family));
    const answer = await world.send(user, request, (api) => call(api, inSet));
    if (answer) check(request, answer);
    if ((answer && answer.status !== 503) || !REPEATED.includes(intent.kind) || tries === 4 || dice.chance(0.2)) {
      world.countEnding(kind, endingOf(answer));
      return tries > 1 || request.operation.hadFault;
    }
    await world.pause();
    // The repeat is sometimes made by hand, outside the change set.
    if (family && intent.kind === 'move' && dice.chance(0.3))
      return perform(world, user, intent, call).then(() => true);
  }
}

export function outcomeOf({ top }: User, { json = {} }: Answer): Outcome {
  const { files, skipped = [] } = json.result ?? json;
  return {
    error: json.error,
    files,
    skipped: skipped.map((path) => top + path),
    parts: Array.isArray(files) ? files : undefined,
    // A rewind also reaches the ZIPs, which the ledger does not follow.
    undone: Array.isArray(files)
      ? files.filter(({ path }) => !path.endsWith('.zip')).map(({ path, action }) => ({ key: top + path, action }))
      : undefined,
  };
}

const endingOf = (answer?: Answer): string =>
  !answer || answer.status === 503 ? 'unknown' : answer.code ? 'refused' : 'done';
