import { compareKeys } from '../../storage/listing.js';

/** What was done at each path, as an answer lists it. */
export const listActions = <Action>(actions: Map<string, Action>): { path: string; action: Action }[] =>
  [...actions].map(([path, action]) => ({ path, action })).sort((a, b) => compareKeys(a.path, b.path));
