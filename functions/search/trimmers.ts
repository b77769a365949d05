import type { SectionTrimmer } from '../storage/cache/trim.js';
import { repack } from './corpus/blocks.js';
import { TUNING } from './corpus/corpus.js';
import { decodePack, encodePack, listPackKeys } from './corpus/pack.js';
import { PACK_SECTION } from './corpus/pack-index.js';
import { RECALL_SECTION, VECTORS } from './ranked/recall-section.js';
import { Segment } from './ranked/segment.js';
import { pickShard, trimShard } from './ranked/shard.js';

/**
 * The index keeps a trimmed pack's old checksum, so the next search stores that pack again, and fetches nothing for it.
 */
const packs: SectionTrimmer = {
  kind: PACK_SECTION,
  mayHold: () => true,
  async trim(_, bytes, keys) {
    const pack = decodePack(bytes);
    const others = pack?.files.filter(({ entry }) => !keys.has(entry.key)) ?? [];
    if (others.length === 0) return 'remove';
    if (others.length === pack?.files.length) return 'keep';
    const rest = encodePack(await repack(others, TUNING.blockBytes));
    return { bytes: rest.bytes, keys: listPackKeys(rest) };
  },
};

/** A segment that holds a purged file goes, since the next search can make it again from one pack. */
const indexes: SectionTrimmer = {
  kind: RECALL_SECTION,
  mayHold: (name, key) => !name.startsWith(VECTORS) || name.endsWith(`/${pickShard(key)}`),
  async trim(name, bytes, keys) {
    if (name.startsWith(VECTORS)) return trimShard(bytes, keys);
    const segment = Segment.decode(bytes);
    return segment && !segment.holdsAny(keys) ? 'keep' : 'remove';
  },
};

/** How a purge takes its files out of what searches have stored. */
export const TRIMMERS = [packs, indexes];
