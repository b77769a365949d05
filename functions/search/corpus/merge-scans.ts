import { finishAll } from '../../core/finish-all.js';
import { compareKeys } from '../../storage/listing.js';
import type { FileText } from './blocks.js';
import type { LoadedBatch } from './load-batch.js';

type Keyed = Pick<FileText, 'entry'>;

/** What a scan found in one range of keys. Each list is in key order. */
export interface Findings<File extends Keyed = FileText> extends Pick<LoadedBatch, 'skipped' | 'binary'> {
  files: File[];
}

export const filterFindings = <File extends Keyed>(found: Findings<File>, keep: (key: string) => boolean) => ({
  files: found.files.filter(({ entry }) => keep(entry.key)),
  skipped: found.skipped.filter(({ fileName }) => keep(fileName)),
  binary: found.binary.filter(keep),
});

/** It gives nothing if nothing was found. */
export const findLastKey = ({ files, skipped, binary }: Findings<Keyed>): string | undefined =>
  [files.at(-1)?.entry.key ?? [], skipped.at(-1)?.fileName ?? [], binary.at(-1) ?? []].flat().sort(compareKeys).at(-1);

const joinFindings = <File extends Keyed>(all: Findings<File>[]): Findings<File> => ({
  files: all.flatMap(({ files }) => files).sort((a, b) => compareKeys(a.entry.key, b.entry.key)),
  skipped: all.flatMap(({ skipped }) => skipped).sort((a, b) => compareKeys(a.fileName, b.fileName)),
  binary: all.flatMap(({ binary }) => binary).sort(compareKeys),
});

/**
 * Runs scans side by side whose keys lie among one another, as a draft's do among the real files, and gives what they
 * find in key order. It holds one batch of each, and hands on all that lies before the end of the one that ends first.
 */
export async function* mergeScans<File extends Keyed>(
  scans: AsyncGenerator<Findings<File>>[],
): AsyncGenerator<Findings<File>> {
  const held = new Map<AsyncGenerator<Findings<File>>, Findings<File>>();
  const advance = async (scan: AsyncGenerator<Findings<File>>) => {
    held.delete(scan);
    for (let next = await scan.next(); !next.done; next = await scan.next())
      if (findLastKey(next.value) !== undefined) return void held.set(scan, next.value);
  };
  try {
    await finishAll(...scans.map(advance));
    while (held.size > 1) {
      const [end = ''] = [...held.values()].flatMap((found) => findLastKey(found) ?? []).sort(compareKeys);
      yield joinFindings([...held.values()].map((found) => filterFindings(found, (key) => compareKeys(key, end) <= 0)));
      for (const [scan, found] of [...held]) {
        const rest = filterFindings(found, (key) => compareKeys(key, end) > 0);
        if (findLastKey(rest) === undefined) await advance(scan);
        else held.set(scan, rest);
      }
    }
    for (const [scan, found] of held) {
      held.delete(scan);
      yield found;
      yield* scan;
    }
  } finally {
    await finishAll(...scans.map((scan) => scan.return(undefined)));
  }
}
