import { compareKeys } from '../../storage/listing.js';
import type { Corpus, Selection, Tuning } from './corpus.js';
import { type Findings, filterFindings, findLastKey, mergeScans } from './merge-scans.js';
import { scan } from './scan.js';

/** One of the trees that a search covers. Each has its own cache, which knows its files by their keys within it. */
export interface Part {
  /** Goes before each of its keys in the answer. It is empty for the caller's own files, and for a draft's. */
  prefix: string;
  corpus: Corpus;
  selection: Selection;
}

/** The batch under the names that the caller knows. */
function addPrefix({ prefix }: Part, batch: Findings): Findings {
  if (prefix === '') return batch;
  return {
    files: batch.files.map((file) => ({ ...file, entry: { ...file.entry, key: prefix + file.entry.key } })),
    skipped: batch.skipped.map((file) => ({ ...file, fileName: prefix + file.fileName })),
    binary: batch.binary.map((key) => prefix + key),
  };
}

/** As `scan`, over all the parts, and still in key order. No part may want a key under another's longer prefix. */
export async function* scanParts(parts: Part[], tuning: Tuning, deadline: AbortSignal): AsyncGenerator<Findings> {
  async function* scanPart(part: Part | undefined) {
    if (part)
      for await (const batch of scan(part.corpus, part.selection, tuning, deadline)) yield addPrefix(part, batch);
  }
  const waiting = parts.filter(({ prefix }) => prefix !== '').sort((a, b) => compareKeys(a.prefix, b.prefix));
  for await (let batch of mergeScans(parts.filter(({ prefix }) => prefix === '').map(scanPart))) {
    while (waiting[0]) {
      const { prefix } = waiting[0];
      const later = filterFindings(batch, (key) => compareKeys(key, prefix) > 0);
      if (findLastKey(later) === undefined) break;
      yield filterFindings(batch, (key) => compareKeys(key, prefix) < 0);
      yield* scanPart(waiting.shift());
      batch = later;
    }
    yield batch;
  }
  for (const part of waiting) yield* scanPart(part);
}
