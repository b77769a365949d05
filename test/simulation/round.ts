import { chat, complete, completeTwice, forgetScripts, memoryChat } from './chat-clients.js';
import { type Faults, NO_FAULTS } from './cluster.js';
import { pickDraftShare } from './dice.js';
import { actOnDraft, mergeAllDrafts } from './draft-clients.js';
import { changeFiles, undo } from './file-clients.js';
import { after, inVirtualTime } from './virtual-time.js';
import { makeWish } from './wishes.js';
import { World } from './world.js';

export interface RoundReport {
  seed: number;
  violation?: string;
  events: string[];
  fingerprint: string;
  tally: Record<string, number>;
}

/** Each round has its own mix of faults, since a fault that is always on hides the others. */
function pickFaults({ dice }: World): Faults {
  return {
    slowCall: dice.pick([0, 0.01, 0.05]),
    lostWrite: dice.pick([0, 0, 0.02, 0.1]),
    outage: dice.pick([0, 0, 0.001, 0.004]),
    crash: dice.pick([0, 0, 0.002, 0.01]),
    crashAtWrite: dice.pick([0, 0.02, 0.1, 0.2]),
    lostAnswer: dice.pick([0, 0.05]),
  };
}

function act(world: World): Promise<void> {
  const { dice, users } = world;
  const user = dice.weighted([
    [12, users.ann],
    [6, users.owner],
    [1, users.bob],
    [1, users.cy],
  ]);
  return dice.weighted([
    [70, () => changeFiles(world, user)],
    [18, () => undo(world, user)],
    [8, () => chat(world, user)],
    [2, () => complete(world, user)],
    [1, () => completeTwice(world, user)],
    [1, () => memoryChat(world, dice.pick([users.dee, users.eve]))],
  ])();
}

/** Once the faults have ended, nothing that they left behind may stand in the way of new work. */
async function checkRecovery(world: World): Promise<void> {
  const { cluster, ledger, users } = world;
  cluster.faults = NO_FAULTS;
  await after(60_000);
  const { home } = users.ann;
  const operation = world.begin('the last copy', { kind: 'copy', path: `${home}a`, to: `${home}last` });
  const answer = await world.send(users.ann, world.request(operation), (api) =>
    api.post('/v1/copy', { from: 'a', to: 'last' }),
  );
  ledger.check([200, 404].includes(answer.status), `stuck: with no more faults, a copy still gets ${answer.code}`);
  await mergeAllDrafts(world);
}

async function play(world: World, operations: number, draftShare: number): Promise<void> {
  const { dice, ledger, users } = world;
  await world.addUsers();
  world.addDrafts();
  for (let count = 0; count < 6; count++) await changeFiles(world, users.ann, makeWish(world, users.ann, 'write'));
  world.cluster.faults = pickFaults(world);
  let left = operations - 6;
  const thinking = dice.pick([0, 50, 500]);
  const client = async () => {
    while (left-- > 0 && ledger.violations.length === 0) {
      await after(dice.between(0, thinking));
      await (dice.chance(draftShare) ? actOnDraft(world) : act(world));
    }
  };
  await Promise.all(Array.from({ length: dice.between(1, 6) }, client));
  await checkRecovery(world);
}

/** Runs the round of one seed. */
export async function runRound(seed: number, operations: number): Promise<RoundReport> {
  forgetScripts();
  let world: World;
  await inVirtualTime(seed, () => {
    world = new World(seed);
    return play(world, operations, pickDraftShare(seed));
  }).catch((error) => world.ledger.check(false, `crashed: ${error.stack}`));
  const { violations, events, fingerprint, tally } = world.ledger;
  return { seed, violation: violations[0], events, fingerprint, tally };
}
