import { compareKeys } from '../../storage/listing.js';
import type { Corpus, Selection, Tuning } from './corpus.js';
import type { LoadedBatch } from './load-batch.js';
import { scan } from './scan.js';

/** One of the trees that a search covers. Each has its own cache, which knows its files by their keys within it. */
export interface Part {
  /** Goes before each of its keys in the answer. It is empty for the caller's own files. */
  prefix: string;
  corpus: Corpus;
  selection: Selection;
}

/** The batch under the names that the caller knows. */
function addPrefix({ prefix }: Part, batch: LoadedBatch): LoadedBatch {
  if (prefix === '') return batch;
  return {
    ...batch,
    files: batch.files.map((file) => ({ ...file, entry: { ...file.entry, key: prefix + file.entry.key } })),
    skipped: batch.skipped.map((file) => ({ ...file, fileName: prefix + file.fileName })),
    binary: batch.binary.map((key) => prefix + key),
  };
}

const filterBatch = (batch: LoadedBatch, keep: (key: string) => boolean): LoadedBatch => ({
  ...batch,
  files: batch.files.filter(({ entry }) => keep(entry.key)),
  skipped: batch.skipped.filter(({ fileName }) => keep(fileName)),
  binary: batch.binary.filter(keep),
});

/** As `scan`, over all the parts, and still in key order. No part may want a key under another's prefix. */
export async function* scanParts(parts: Part[], tuning: Tuning, deadline: AbortSignal): AsyncGenerator<LoadedBatch> {
  async function* scanPart(part: Part | undefined) {
    if (part)
      for await (const batch of scan(part.corpus, part.selection, tuning, deadline)) yield addPrefix(part, batch);
  }
  const waiting = parts.filter(({ prefix }) => prefix !== '').sort((a, b) => compareKeys(a.prefix, b.prefix));
  for await (let batch of scanPart(parts.find(({ prefix }) => prefix === ''))) {
    while (waiting[0]) {
      const { prefix } = waiting[0];
      const later = filterBatch(batch, (key) => compareKeys(key, prefix) > 0);
      if (later.files.length + later.skipped.length + later.binary.length === 0) break;
      yield filterBatch(batch, (key) => compareKeys(key, prefix) < 0);
      yield* scanPart(waiting.shift());
      batch = later;
    }
    yield batch;
  }
  for (const part of waiting) yield* scanPart(part);
}
