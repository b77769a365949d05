import { Dice } from './dice.js';

/*
 * Replaces this process's clock, timers and random numbers. Time then passes only between events, and events run one
 * at a time in a fixed order, so a seed always gives the same run and a wait of ten seconds costs nothing.
 */

const EPOCH = Date.UTC(2030, 0, 1);
const ROUND_MS = 86_400_000;
const TIMEOUT = new DOMException('The time is up.', 'TimeoutError');

class Timer {
  cancelled = false;
  at = 0;
  constructor(
    readonly run: () => void,
    readonly every?: number,
  ) {}
  ref = () => this;
  unref = () => this;
}

let now = EPOCH;
/** The next event is last. */
let timers: Timer[] = [];
let random = new Dice(0);

function schedule(timer: Timer, delay = 0): Timer {
  timer.at = now + Math.max(0, Math.round(delay));
  let index = timers.length;
  while (index > 0 && timers[index - 1].at <= timer.at) index--;
  timers.splice(index, 0, timer);
  return timer;
}

export const after = (ms: number): Promise<void> => new Promise((resolve) => schedule(new Timer(resolve), ms));

export function takeOverTime(): void {
  const cancel = (timer) => timer && Object.assign(timer, { cancelled: true });
  Object.assign(globalThis, {
    setTimeout: (run, ms, ...args) => schedule(new Timer(() => run(...args)), ms),
    setInterval: (run, ms) => schedule(new Timer(run, ms), ms),
    clearTimeout: cancel,
    clearInterval: cancel,
  });
  AbortSignal.timeout = (ms) => {
    const controller = new AbortController();
    schedule(new Timer(() => controller.abort(TIMEOUT)), ms);
    return controller.signal;
  };
  Date.now = () => now;
  performance.now = () => now - EPOCH;
  Math.random = () => random.next();
  crypto.getRandomValues = (bytes) => {
    for (let index = 0; index < bytes.length; index++) bytes[index] = random.between(0, 255);
    return bytes;
  };
}

/** Runs one round on a day of its own. The service's clock never goes back, so a process must take seeds in rising order. */
export async function inVirtualTime<T>(seed: number, work: () => Promise<T>): Promise<T> {
  now = EPOCH + (seed % 2_000_000) * ROUND_MS;
  timers = [];
  random = new Dice(~seed);
  const deadline = now + ROUND_MS;
  let isOver = false;
  const result = work().finally(() => (isOver = true));
  result.catch(() => {});
  for (;;) {
    // All that the last event set off runs before the next one.
    await new Promise(setImmediate);
    if (isOver) return result;
    let timer = timers.pop();
    while (timer?.cancelled) timer = timers.pop();
    if (!timer || timer.at > deadline) throw new Error('The round hangs: a request never ends.');
    now = timer.at;
    if (timer.every) schedule(timer, timer.every);
    timer.run();
  }
}
