import pMap from 'p-map';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import type { Embedder } from '../../core/embedder.js';
import { groupBy } from '../../core/group-by.js';
import { withTimeLimit } from '../../core/time-limit.js';
import { createYielder } from '../../core/yielder.js';
import type { CachedPart, Collection, Member } from './collection.js';
import type { PassageRow } from './segment.js';
import { type FileVectors, pickShard, type Shard } from './shard.js';
import { cosine, quantize, VectorStore } from './vectors.js';

/** Some servers take no more texts in a request, and some refuse a text of more than 512 tokens. */
const TEXTS_A_REQUEST = 32;
const LONGEST_TEXT_BYTES = 1200;
const REQUESTS_AT_ONCE = 4;
/** A server that takes longer over one short text is taken to be down. */
const QUERY_MS = 5000;

/** A member, with the vectors that its current passages have so far. */
interface EmbeddedFile {
  member: Member;
  rows: PassageRow[];
  vectors: FileVectors;
}

interface MeaningOptions {
  embedder: Embedder;
  parts: CachedPart[];
  /** Fires when no more is to be embedded. */
  deadline: AbortSignal;
}

const formatCount = (count: number): string => count.toLocaleString('en');

/** The start of a text, as much as is embedded. */
const truncateForEmbedding = (text: Buffer): string =>
  new TextDecoder().decode(text.subarray(0, LONGEST_TEXT_BYTES), { stream: true });

/**
 * How near each passage is to the query in meaning, or else a sentence on why that is not known. It embeds the
 * passages that have no vector yet, and saves what it has made even if it cannot finish.
 */
export async function scoreByMeaning(
  collection: Collection,
  query: string,
  options: MeaningOptions,
): Promise<Float32Array | string> {
  const { embedder, parts, deadline } = options;
  const { passageCount } = collection;
  if (passageCount > LIMITS.embeddedPassages) {
    const limit = `embeddings are used for at most ${formatCount(LIMITS.embeddedPassages)}`;
    return `These files hold ${formatCount(passageCount)} passages, and ${limit}. Narrow the directory or glob.`;
  }
  const signal = withTimeLimit(deadline, QUERY_MS);
  let asked: Int8Array;
  try {
    asked = quantize((await embedder.embed([truncateForEmbedding(Buffer.from(query))], { signal }))[0] ?? []);
  } catch (error) {
    if (!isAfsError(error)) throw error;
    return signal.aborted ? 'The embedding server did not answer in time.' : error.message;
  }

  const yieldIfDue = createYielder();
  const files: EmbeddedFile[] = [];
  for (const member of collection.members) {
    files.push({ member, rows: collection.listRows(member), vectors: new Map() });
    await yieldIfDue();
  }
  const openStore = ({ cache }: CachedPart) => new VectorStore(cache, embedder.model, asked.length);
  const saves = await pMap(parts, (part) => loadVectors(part, openStore(part), files));
  await pMap(parts, (part) => lendVectors(part, openStore(part), files, parts));
  const failure = await embedMissing(collection, files, asked.length, options);
  for (const save of saves.flat()) {
    save();
    await yieldIfDue();
  }

  const scores = new Float32Array(passageCount);
  let lacking = 0;
  for (const { member, rows, vectors } of files) {
    for (const [at, { checksum }] of rows.entries()) {
      const vector = vectors.get(checksum);
      if (vector) scores[member.first + at] = cosine(asked, vector);
      else lacking++;
      if (at % 256 === 0) await yieldIfDue();
    }
  }
  if (lacking === 0) return scores;
  const cause = failure && !deadline.aborted ? failure.message : 'The next search goes on embedding them.';
  return `${formatCount(lacking)} of ${formatCount(passageCount)} passages have no vector yet. ${cause}`;
}

/** Gives the files of one part their stored vectors. For each shard, it gives a function that saves what has changed since. */
function loadVectors(part: CachedPart, store: VectorStore, files: EmbeddedFile[]): Promise<(() => void)[]> {
  // A shard that this process holds is looked at even if no member is in it, since its last file may have been deleted.
  const byShard = new Map<number, EmbeddedFile[]>(store.listRemembered().map((number) => [number, []]));
  for (const file of files.filter(({ member }) => member.part === part)) {
    const number = pickShard(file.member.entry.key);
    byShard.get(number)?.push(file) ?? byShard.set(number, [file]);
  }
  return pMap(byShard, async ([number, members]) => {
    const remembered = store.remembered(number);
    const shard = remembered && takeVectors(members, remembered) ? remembered : await store.load(number);
    if (shard !== remembered) takeVectors(members, shard);
    const had = countVectors(members);
    return () => {
      const current: Shard = new Map(members.map(({ member, vectors }) => [member.entry.key, vectors]));
      const others: Shard = new Map([...shard].filter(([key]) => !part.isDeleted(key)));
      if (others.size < shard.size || countVectors(members) > had) store.save(number, current, others);
    };
  });
}

/** A file in a draft takes the real file's vectors for the passages that it has not changed. */
async function lendVectors(lender: CachedPart, store: VectorStore, files: EmbeddedFile[], parts: CachedPart[]) {
  const above = parts.slice(parts.indexOf(lender) + 1).filter(({ prefix }) => prefix === lender.prefix);
  const lacking = files.filter(
    ({ member, rows, vectors }) =>
      above.some((part) => part === member.part) && rows.some(({ checksum }) => !vectors.has(checksum)),
  );
  await pMap(
    groupBy(lacking, ({ member }) => pickShard(member.entry.key)),
    async ([number, members]) => takeVectors(members, store.remembered(number) ?? (await store.load(number))),
  );
}

const countVectors = (files: EmbeddedFile[]): number => files.reduce((sum, { vectors }) => sum + vectors.size, 0);

/** Gives the files the vectors that a shard has for their current passages. True if none is then missing. */
function takeVectors(files: EmbeddedFile[], shard: Shard): boolean {
  let hasAll = true;
  for (const { member, rows, vectors } of files) {
    const known = shard.get(member.entry.key);
    for (const { checksum } of rows) {
      const vector = known?.get(checksum);
      if (vector) vectors.set(checksum, vector);
      else hasAll = false;
    }
  }
  return hasAll;
}

/** Stops at the first failure, and gives it. Requests that are under way by then still count. */
async function embedMissing(
  collection: Collection,
  files: EmbeddedFile[],
  dimensions: number,
  { embedder, deadline: signal }: MeaningOptions,
): Promise<AfsError | undefined> {
  type Missing = { vectors: FileVectors; checksum: number; text: string };
  let failure: AfsError | undefined;
  async function* requests(): AsyncGenerator<Missing[]> {
    const request: Missing[] = [];
    for (const { member, rows, vectors } of files) {
      const missing = new Map(rows.filter((row) => !vectors.has(row.checksum)).map((row) => [row.checksum, row]));
      const bytes = missing.size > 0 && (await collection.readText(member, { signal }));
      if (!bytes) continue;
      for (const { checksum, start, end } of missing.values()) {
        if (failure || signal.aborted) return;
        request.push({ vectors, checksum, text: truncateForEmbedding(bytes.subarray(start, end)) });
        if (request.length === TEXTS_A_REQUEST) yield request.splice(0);
      }
    }
    if (request.length > 0) yield request;
  }
  const send = async (request: Missing[]) => {
    try {
      const texts = request.map(({ text }) => text);
      const made = await embedder.embed(texts, { signal });
      if (made.some(({ length }) => length !== dimensions)) {
        throw new AfsError('model_error', 'The embedding server gave vectors of different lengths.');
      }
      for (const [at, { vectors, checksum }] of request.entries()) vectors.set(checksum, quantize(made[at] ?? []));
    } catch (error) {
      if (!isAfsError(error)) throw error;
      failure ??= error;
    }
  };
  await pMap(requests(), send, { concurrency: REQUESTS_AT_ONCE });
  return failure;
}
