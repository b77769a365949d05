import { seededRandom } from '../../../support/random.js';

/** Draws the same things for the same seed. */
export function makeDice(seed: number) {
  // Small seeds would all start with small numbers.
  const random = seededRandom(Math.imul(seed + 1, 0x9e3779b1));
  const between = (least: number, most: number) => least + Math.floor(random() * (most - least + 1));
  return {
    between,
    chance: (share: number) => random() < share,
    pick: <T>(choices: readonly T[]) => choices[between(0, choices.length - 1)] as T,
    /** A number of `least` to `most` whole digits, where short ones are as likely as long ones. */
    magnitude: (least: number, most: number) => 10 ** (least - 1 + random() * (most - least + 1)),
  };
}
export type Dice = ReturnType<typeof makeDice>;
