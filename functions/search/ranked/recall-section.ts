import { SECTIONS } from '../../storage/cache/layout.js';
import type { SectionKind } from '../../storage/cache/section.js';
import { RecordKind } from '../../storage/records.js';

/** The section of the cache that holds segments and vectors. */
export const RECALL_SECTION: SectionKind = {
  ...SECTIONS.indexes,
  records: new RecordKind('recall generation', 3, undefined, { 1: ({ id }) => ({ generation: id }), 2: (it) => it }),
  empty: { generation: '' },
  isValid: ({ generation }) => generation.length > 0,
  omitKeys: (record) => record,
};

/** The folder of its vectors. */
export const VECTORS = 'vectors/';
