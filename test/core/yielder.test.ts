import { expect, it, vi } from 'vitest';
import { createYielder } from '../../functions/core/yielder.js';

it('lets other work run after one slice, however many loops share it', async () => {
  let [steps, mostInOneTurn, atLastTurn] = [0, 0, 0];
  // Each step takes a millisecond.
  vi.spyOn(performance, 'now').mockImplementation(() => steps);
  const watch = () => {
    mostInOneTurn = Math.max(mostInOneTurn, steps - atLastTurn);
    atLastTurn = steps;
    if (steps < 2000) setImmediate(watch);
  };
  watch();
  const yieldIfDue = createYielder();
  const loop = async () => {
    for (; steps < 2000; steps++) await yieldIfDue();
  };
  await Promise.all(Array.from({ length: 32 }, loop));
  expect(mostInOneTurn).toBeLessThan(100);
});
