import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import type { RoundReport } from './round.js';
import { simulate } from './simulate.js';

const ROUND_OPERATIONS = 100;

const { values } = parseArgs({
  options: {
    operations: { type: 'string', default: '1000000' },
    seed: { type: 'string', default: '1' },
    threads: { type: 'string', default: String(availableParallelism()) },
    replay: { type: 'string' },
    'keep-going': { type: 'boolean' },
  },
});

function wholeNumber(name: string, most: number): number {
  const value = Number(values[name]);
  if (!Number.isInteger(value) || value < 1 || value > most)
    throw new Error(`--${name} is a whole number from 1 to ${most}.`);
  return value;
}

const isReplay = values.replay !== undefined;
const first = wholeNumber(isReplay ? 'replay' : 'seed', 1_000_000);
const rounds = isReplay ? 1 : Math.ceil(wholeNumber('operations', 100_000_000) / ROUND_OPERATIONS);
const tally: Record<string, number> = {};
const failures: RoundReport[] = [];
const started = Date.now();
let done = 0;

function onRound(report: RoundReport): boolean {
  for (const [ending, count] of Object.entries(report.tally)) tally[ending] = (tally[ending] ?? 0) + count;
  if (++done % 500 === 0) console.log(`${done * ROUND_OPERATIONS} operations`);
  if (isReplay) console.log(report.events.join('\n'));
  if (!report.violation) return false;
  failures.push(report);
  console.log(`Seed ${report.seed}: ${report.violation}`);
  return !values['keep-going'];
}

await simulate({
  seeds: Array.from({ length: rounds }, (_, index) => first + index),
  threads: Math.min(rounds, wholeNumber('threads', 256)),
  withEvents: isReplay,
  onRound,
});

if (!isReplay) {
  console.log(Object.fromEntries(Object.entries(tally).sort()));
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(
    `${done} rounds of ${ROUND_OPERATIONS} operations in ${seconds} s. Rounds with a violation: ${failures.length}.`,
  );
  if (failures[0]) console.log(`To see every event of one: npm run test:simulation -- --replay ${failures[0].seed}`);
}
process.exitCode = failures.length > 0 ? 1 : 0;
