import { expect, it } from 'vitest';
import { SEED } from '../support/random.js';
import { WITHOUT } from './fixes.js';
import { CRASHES, LATE_WRITES } from './merge-ledger.js';
import type { RoundReport } from './round.js';
import { checkPatches, findViolation, seedsFrom, simulate } from './simulate.js';

/* A short run. `npm run test:simulation` does the long one, and with `-- --without-fixes` takes out each safeguard. */

const FIRST_SEED = (SEED % 1_000_000) + 1;

async function reportsOf(seeds: number[]): Promise<RoundReport[]> {
  const reports: RoundReport[] = [];
  await simulate({ seeds, onRound: (report) => void reports.push(report) });
  return reports;
}

it('finds no violation in 1,400 operations, and replays a round exactly', async () => {
  const reports = await reportsOf(seedsFrom(FIRST_SEED, 14));
  const failures = reports.filter(({ violation }) => violation);
  expect(failures.map(({ seed, violation }) => `${violation} (npm run test:simulation -- --replay ${seed})`)).toEqual(
    [],
  );

  const endings = new Set(reports.flatMap(({ tally }) => Object.keys(tally)));
  const kinds = ['write', 'append', 'edit', 'delete', 'move', 'copy', 'removeTree', 'purge', 'rewind', 'undo', 'redo'];
  expect([...endings]).toEqual(
    expect.arrayContaining([
      ...kinds.map((kind) => `${kind} done`),
      ...['write', 'append', 'delete', 'move', 'copy'].map((kind) => `draft's ${kind} done`),
      ...["draft's chat completed", 'merge done', 'merge refused', 'discard done', CRASHES, LATE_WRITES],
      ...[
        'batch done',
        'unzip done',
        'move unknown',
        'approval asked again',
        'chat completed',
        'completion completed',
        'memory chat completed',
      ],
    ]),
  );

  const [alone] = await reportsOf([reports[13].seed]);
  expect(alone.fingerprint).toBe(reports[13].fingerprint);
  expect(alone.fingerprint).not.toBe(reports[12].fingerprint);
});

it('finds a violation when a write forgets its key', async () => {
  const found = await findViolation(WITHOUT["a write's memory of its key"], seedsFrom(FIRST_SEED, 50));
  expect(found?.violation).toMatch(/^(lost|doubled|untrue):/);
});

it('can still take each safeguard out of the source', () => {
  for (const patches of Object.values(WITHOUT)) expect(checkPatches(patches).size).toBeGreaterThan(0);
});
