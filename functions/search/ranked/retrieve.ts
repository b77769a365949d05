import pMap from 'p-map';
import type { Passage, RetrieveAnswer } from '../../../common/contract/retrieve.js';
import type { SkippedFile } from '../../../common/contract/search.js';
import { type CallOptions, checkDeadline } from '../../../common/deadline.js';
import { quote } from '../../../common/quote.js';
import type { Embedder } from '../../core/embedder.js';
import { withTimeLimit } from '../../core/time-limit.js';
import { CacheSection } from '../../storage/cache/section.js';
import { wouldBeListed } from '../corpus/batches.js';
import { storesPacks, type Tuning } from '../corpus/corpus.js';
import { findDocumentGaps } from '../corpus/page-notes.js';
import type { Part } from '../corpus/parts.js';
import { binaryNote } from '../grep/grep.js';
import { collect } from './collect.js';
import { type CachedPart, type Collection, getMemberPath, type Member } from './collection.js';
import { scoreByMeaning } from './meaning.js';
import { RECALL_SECTION } from './recall-section.js';
import { pickBest, scoreByWords, standardDeviation } from './scores.js';
import { extractTerms } from './words.js';

interface RankOptions extends CallOptions {
  query: string;
  limit: number;
  tuning: Tuning;
  embedder?: Embedder;
}

const TEXTS_AT_ONCE = 4;

/** The passages of the selected files that best fit a query. When the time is up, it ranks the files that it has. */
export async function rankPassages(given: Part[], options: RankOptions): Promise<RetrieveAnswer> {
  const { query, limit, tuning, embedder, signal } = options;
  checkDeadline(signal);
  const deadline = withTimeLimit(signal, tuning.searchMs);
  const parts = given.map(withCache);
  try {
    const stored = parts.filter(({ corpus }) => embedder || storesPacks(corpus));
    await pMap(stored, ({ cache }) => cache.open(embedder ? 'current' : 'remembered').then(() => cache.start()));
    const { collection, skipped, binary, stopped } = await collect(parts, tuning, deadline);
    const { members, passageCount } = collection;
    const terms = [...new Set(extractTerms(query))];
    const { scores, own } = await scoreByWords(collection, terms, signal);

    const canEmbed = embedder && passageCount > 0 && !stopped;
    const meaning = canEmbed ? await scoreByMeaning(collection, query, { embedder, parts, deadline }) : undefined;
    const isHybrid = typeof meaning === 'object';
    if (isHybrid) {
      const spread = standardDeviation(meaning);
      for (const [at, nearness] of meaning.entries()) (scores[at] as number) += nearness / spread;
    }
    const best = pickBest(scores, limit, (passage) => isHybrid || (own[passage] as number) > 0);
    const { passages, lost } = await readPassages(collection, best, scores, { signal });

    const hasNoWord = terms.length > 0 && members.length > 0 && !own.some((score) => score > 0);
    const advice = isHybrid ? 'These passages are only the nearest in meaning.' : 'Try other words for the same thing.';
    const gaps = findDocumentGaps(members.map((member) => ({ ...member.entry, key: getMemberPath(member) })));
    const notes = [
      terms.length === 0 && `The query ${quote(query)} has no word. Symbols and emoji are found only by grep.`,
      hasNoWord && `No word of the query ${quote(query)} is in the files that were searched. ${advice}`,
      typeof meaning === 'string' && `The passages were ranked by words alone. ${meaning}`,
      binary.length > 0 && binaryNote(binary),
      ...gaps.notes,
    ];
    return {
      passages,
      method: isHybrid ? 'hybrid' : 'words',
      complete: !stopped && skipped.length + lost.length + gaps.skipped.length === 0,
      skipped: [...skipped, ...lost, ...gaps.skipped],
      ...(stopped && { stopped }),
      ...(gaps.unreadPages && { unreadPages: gaps.unreadPages }),
      searchedFiles: members.length,
      binaryFiles: binary.length,
      notes: notes.filter((note) => note !== false),
    };
  } finally {
    await pMap(parts, ({ cache }) => cache.close());
  }
}

/** Notes each key that the scan lists, whether or not the caller may see it. Only the cache learns of them. */
export function withCache({ prefix, corpus, selection }: Part): CachedPart {
  const listed = new Set<string>();
  const wants = (key: string) => {
    listed.add(key);
    return selection.wants(key);
  };
  const isDeleted = (key: string) => wouldBeListed(selection, key) && !listed.has(key);
  return {
    prefix,
    corpus,
    selection: { ...selection, wants },
    cache: new CacheSection(corpus, RECALL_SECTION),
    isDeleted,
  };
}

/** The passages with these numbers. `lost` names the files whose text could not be had again. */
async function readPassages(collection: Collection, numbers: number[], scores: Float32Array, options: CallOptions) {
  const owners = numbers.map((number) => collection.members.findLast(({ first }) => first <= number) as Member);
  const passages: (Passage | undefined)[] = [];
  const lost: SkippedFile[] = [];
  const read = async (member: Member) => {
    const { segment, file, first } = member;
    const bytes = await collection.readText(member, options);
    if (!bytes) {
      const reason = 'The file changed during the search, or could not be read again. Search again.';
      return void lost.push({ fileName: getMemberPath(member), code: 'unavailable', reason });
    }
    for (const [rank, number] of numbers.entries()) {
      if (owners[rank] !== member) continue;
      const { start, end, startLine, endLine } = segment.row(file.first + number - first);
      const location = file.locations?.findLast(([line]) => line <= startLine)?.[1];
      const score = Number((scores[number] as number).toFixed(4));
      const text = bytes.toString('utf8', start, end);
      passages[rank] = {
        fileName: getMemberPath(member),
        startLine,
        endLine,
        text,
        score,
        ...(location && { location }),
      };
    }
  };
  await pMap(new Set(owners), read, { concurrency: TEXTS_AT_ONCE });
  return { passages: passages.filter((passage) => passage !== undefined), lost };
}
