import { groupBy } from '../../core/group-by.js';
import { getDraftOrigin, isAnotherFile, withDraftOrigin, withId } from '../../files/lineage.js';
import type { ObjectHead } from '../../storage/object-store.js';
import type { BaseFacts } from './entry-record.js';

/**
 * Gives a function that finds which of a draft's files continue a base, under whichever names. It takes the base's path
 * from the top of the tenant.
 */
export function createHeirFinder(files: ObjectHead[]): (base: BaseFacts, path: string) => ObjectHead[] {
  const byOrigin = groupBy(files, getDraftOrigin);
  return (base, path) => {
    const origin = withDraftOrigin(withId(base.file), path);
    return (byOrigin.get(getDraftOrigin(origin)) ?? []).filter((file) => !isAnotherFile(file, origin));
  };
}
