import type { Clock } from '../../core/clock.js';
import type { Keys } from '../keys.js';
import type { Storage } from '../layout.js';
import type { Tenants } from '../tenants.js';

/** What links are made, listed and opened with. */
export interface LinkParts {
  storage: Storage;
  tenants: Tenants;
  keys: Keys;
  clock: Clock;
}
