import { createYielder } from '../../core/yielder.js';
import type { Collection } from './collection.js';
import type { Segment } from './segment.js';
import { isStemmed, weighTerm } from './words.js';

/** The usual constants of BM25. */
const K1 = 1.2;
const B = 0.75;
/** A passage in a file that is about the question is likelier to answer it. */
const FILE_WEIGHT = 0.5;
/** A passage beside one that fits is likelier too, since the boundary between them may have split a thought. */
const NEIGHBOUR_WEIGHT = 0.2;
/**
 * Each term is scored twice: as it is, and together with its other forms, which have this share of its weight. They
 * matter more where no stemmer has merged them, and have all of it if the term itself is nowhere.
 */
const SHARE_OF_FORMS = { stemmed: 1 / 3, whole: 2 / 3 };

/** BM25 over numbered texts, one term at a time. */
class Bm25 {
  readonly scores: Float32Array;
  private readonly counts: Float32Array;
  private readonly meanLength: number;
  private counted: number[] = [];

  constructor(private readonly lengths: Uint32Array) {
    this.scores = new Float32Array(lengths.length);
    this.counts = new Float32Array(lengths.length);
    this.meanLength = average(lengths);
  }

  get hasCounted(): boolean {
    return this.counted.length > 0;
  }

  count(text: number, times: number): void {
    if (this.counts[text] === 0) this.counted.push(text);
    (this.counts[text] as number) += times;
  }

  /** Adds what was counted to the scores, as one term. */
  endTerm(weight: number): void {
    const { scores, counts, counted, lengths, meanLength } = this;
    const rarity = weight * Math.log(1 + (lengths.length - counted.length + 0.5) / (counted.length + 0.5));
    for (const text of counted) {
      const count = counts[text] as number;
      (scores[text] as number) +=
        (rarity * count) / (count + K1 * (1 - B + (B * (lengths[text] as number)) / meanLength));
      counts[text] = 0;
    }
    this.counted = [];
  }
}

function average(values: Float32Array | Uint32Array): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at] as number;
  return sum / values.length;
}

/** The standard deviation, by which scores of different kinds are divided before they are added. It is never 0. */
export function standardDeviation(values: Float32Array): number {
  const mean = average(values);
  let squares = 0;
  for (let at = 0; at < values.length; at++) squares += ((values[at] as number) - mean) ** 2;
  return Math.sqrt(squares / values.length) || 1;
}

interface WordScores {
  /** For each passage, its own score plus shares of its neighbours' and its file's. */
  scores: Float32Array;
  /** Above 0 for each passage that has a form of some term. */
  own: Float32Array;
}

export async function scoreByWords(collection: Collection, terms: string[], signal?: AbortSignal): Promise<WordScores> {
  const { members, passageCount } = collection;
  const yieldIfDue = createYielder(signal);
  const fileNumbers = new Uint32Array(passageCount);
  const lengths = { passages: new Uint32Array(passageCount), files: new Uint32Array(members.length) };
  /** For each passage of a segment, its number in the collection, or -1 if its file is not a member. */
  const numbering = new Map<Segment, Int32Array>();
  for (const [member, { segment, file, first }] of members.entries()) {
    const numbers = numbering.get(segment) ?? new Int32Array(segment.passageCount).fill(-1);
    numbering.set(segment, numbers);
    for (let at = 0; at < file.count; at++) {
      const length = segment.countTerms(file.first + at);
      numbers[file.first + at] = first + at;
      fileNumbers[first + at] = member;
      lengths.passages[first + at] = length;
      (lengths.files[member] as number) += length;
    }
    if (member % 256 === 0) await yieldIfDue();
  }

  const [passages, files] = [new Bm25(lengths.passages), new Bm25(lengths.files)];
  const count = (segment: Segment, numbers: Int32Array, term: number, weight: number) =>
    segment.eachPosting(term, (passage, times) => {
      const number = numbers[passage] as number;
      if (number < 0) return;
      passages.count(number, times * weight);
      files.count(fileNumbers[number] as number, times * weight);
    });
  for (const asked of terms) {
    const forms = new Map<Segment, ReturnType<Segment['findForms']>>();
    const countForms = async (leastLikeness: number) => {
      for (const [segment, numbers] of numbering) {
        if (!forms.has(segment)) forms.set(segment, segment.findForms(asked));
        for (const [term, likeness] of forms.get(segment) ?? []) {
          if (likeness >= leastLikeness) count(segment, numbers, term, likeness);
        }
        await yieldIfDue();
      }
    };
    await countForms(1);
    const share = passages.hasCounted ? SHARE_OF_FORMS[isStemmed(asked) ? 'stemmed' : 'whole'] : 1;
    for (const texts of [passages, files]) texts.endTerm((1 - share) * weighTerm(asked));
    await countForms(0);
    for (const texts of [passages, files]) texts.endTerm(share * weighTerm(asked));
  }

  const [passageSpread, fileSpread] = [standardDeviation(passages.scores), standardDeviation(files.scores)];
  const scores = new Float32Array(passageCount);
  const own = passages.scores;
  for (const [member, { first, file }] of members.entries()) {
    const ofFile = (FILE_WEIGHT * (files.scores[member] as number)) / fileSpread;
    const last = first + file.count - 1;
    for (let at = first; at <= last; at++) {
      const beside = (at > first ? (own[at - 1] as number) : 0) + (at < last ? (own[at + 1] as number) : 0);
      scores[at] = ((own[at] as number) + NEIGHBOUR_WEIGHT * beside) / passageSpread + ofFile;
    }
  }
  return { scores, own };
}

/** The numbers of the best passages, best first. Of two with one score, the earlier comes first. */
export function pickBest(scores: Float32Array, limit: number, counts: (passage: number) => boolean): number[] {
  const best: number[] = [];
  let floor = Number.NEGATIVE_INFINITY;
  for (let passage = 0; passage < scores.length; passage++) {
    const score = scores[passage] as number;
    if (score <= floor || !counts(passage)) continue;
    best.splice(best.findLastIndex((other) => (scores[other] as number) >= score) + 1, 0, passage);
    if (best.length > limit) best.pop();
    if (best.length === limit) floor = scores[best[limit - 1] as number] as number;
  }
  return best;
}
