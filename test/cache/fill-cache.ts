// Offers the cache's memory far more entries of 1 MiB than fit, for many tenants, and prints how many it has kept.
import { CONVERSIONS_AT_ONCE } from '../../functions/core/memory-budget.js';
import { CacheMemory } from '../../functions/storage/cache/memory.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';

const tenants = Array.from({ length: 8 }, () => new CacheMemory({ store: new MemoryObjectStore() }));
let cacheMiB = 0;
for (let at = 0; at < 8000; at++) {
  if (tenants[at % 8].set(`entry ${at}`, {}, 1024 * 1024, { onEvict: () => cacheMiB-- })) cacheMiB++;
}
console.log(JSON.stringify({ cacheMiB, conversions: CONVERSIONS_AT_ONCE }));
