import { seededRandom } from '../support/random.js';

/** Every choice of a round comes from its seed. */
export class Dice {
  readonly next: () => number;

  constructor(seed: number) {
    // Neighbouring seeds would otherwise begin with nearly the same numbers.
    this.next = seededRandom(Math.imul(seed + 1, 0x9e3779b1));
    for (let count = 0; count < 8; count++) this.next();
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  between(low: number, high: number): number {
    return low + Math.floor(this.next() * (high - low + 1));
  }

  pick<T>(items: T[]): T {
    return items[this.between(0, items.length - 1)];
  }

  weighted<T>(items: [weight: number, item: T][]): T {
    let left = this.next() * items.reduce((sum, [weight]) => sum + weight, 0);
    for (const [weight, item] of items) {
      left -= weight;
      if (left < 0) return item;
    }
    return items[0][1];
  }
}

/** The share of a round's operations that are about drafts. Every third round has none. */
export const pickDraftShare = (seed: number): number => [0, 0.4, 0.8][seed % 3];
