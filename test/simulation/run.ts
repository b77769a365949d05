import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { WITHOUT } from './fixes.js';
import { CRASHES, LATE_WRITES } from './merge-ledger.js';
import type { RoundReport } from './round.js';
import { findViolation, ROUND_OPERATIONS, seedsFrom, simulate } from './simulate.js';

const { values } = parseArgs({
  options: {
    operations: { type: 'string', default: '1000000' },
    seed: { type: 'string', default: '1' },
    threads: { type: 'string', default: String(availableParallelism()) },
    replay: { type: 'string' },
    'keep-going': { type: 'boolean' },
    'without-fixes': { type: 'boolean' },
  },
});

function readNumber(name: string, most: number): number {
  const value = Number(values[name]);
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new Error(`--${name} is a whole number from 1 to ${most}.`);
}

const seeds = seedsFrom(
  readNumber('seed', 1_000_000),
  Math.ceil(readNumber('operations', 100_000_000) / ROUND_OPERATIONS),
);
const threads = readNumber('threads', 256);

/** Prints every event of one round. */
async function replay(seed: number): Promise<boolean> {
  const reports: RoundReport[] = [];
  await simulate({ seeds: [seed], withEvents: true, onRound: (round) => void reports.push(round) });
  const [report] = reports;
  console.log(report.events.join('\n'));
  return report.violation === undefined;
}

async function runWithoutFixes(): Promise<boolean> {
  let missed = 0;
  for (const [safeguard, patches] of Object.entries(WITHOUT)) {
    const found = await findViolation(patches, seeds, threads);
    console.log(`Without ${safeguard}: ${found ? `seed ${found.seed}, ${found.violation}` : 'NO VIOLATION WAS FOUND'}`);
    const isUnrelated = found && (await findViolation([], [found.seed], 1));
    if (isUnrelated) console.log('  THAT SEED HAS A VIOLATION WITH THE SAFEGUARD TOO');
    if (!found || isUnrelated) missed++;
  }
  return missed === 0;
}

async function runRounds(): Promise<boolean> {
  const tally: Record<string, number> = {};
  const started = Date.now();
  let [rounds, failures] = [0, 0];
  const onRound = ({ seed, violation, tally: endings }: RoundReport) => {
    for (const [ending, count] of Object.entries(endings)) tally[ending] = (tally[ending] ?? 0) + count;
    if (++rounds % 500 === 0) console.log(`${rounds * ROUND_OPERATIONS} operations`);
    if (!violation) return false;
    failures++;
    console.log(`Seed ${seed}: ${violation}\n  To see every event: npm run test:simulation -- --replay ${seed}`);
    return !values['keep-going'];
  };
  await simulate({ seeds, threads, onRound });
  console.log(Object.fromEntries(Object.entries(tally).sort()));
  console.log(
    [CRASHES, LATE_WRITES]
      .map((event) => `${tally[event] ?? 0} ${event}`)
      .join(', and ')
      .concat('.'),
  );
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(`${rounds} rounds of ${ROUND_OPERATIONS} operations in ${seconds} s, ${failures} with a violation.`);
  return failures === 0;
}

const run = values.replay
  ? () => replay(readNumber('replay', 2_000_000))
  : values['without-fixes']
    ? runWithoutFixes
    : runRounds;
process.exitCode = (await run()) ? 0 : 1;
