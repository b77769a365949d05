import { stemmer } from 'stemmer';
import { LIMITS } from '../../../common/limits.js';

/*
 * A term is a word as the index holds it: without case or accents, and without the endings that can be removed safely.
 * Stored segments hold terms, so a change to what `extractTerms` gives needs a new format in `segment.ts`.
 */

/** Letters and digits with nothing between them. The bound keeps `Intl.Segmenter`, which slows on long input, quick. */
export const RUN = /[\p{L}\p{N}][\p{L}\p{N}\p{M}_\u00ad\u200c\u200d]{0,255}/gu;

/** Scripts that put no space between words. Elsewhere a run is a word already, and is found much faster. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const HAN = /\p{sc=Han}/gu;
/** Where the parts of `parseHTTPHeader`, `max_size` and `utf8` meet. */
const JOINT = /_+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\p{N})|(?<=\p{N})(?=\p{L})/u;
/** Accents, Hebrew and Arabic vowel points, and invisible joiners. The marks of other scripts are parts of letters. */
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|\u0670|\u0640|\u00ad|\u200c|\u200d|_/g;
/** Letters that people write for one another, and that Unicode does not decompose. */
const PLAIN_LETTERS = new Map(
  'ß:ss ı:i ς:σ æ:ae œ:oe ø:o ł:l đ:d ة:ه ى:ي ی:ي ک:ك'.split(' ').map((pair) => pair.split(':') as [string, string]),
);
const VARIANT_LETTERS = new RegExp(`[${[...PLAIN_LETTERS.keys()].join('')}]`, 'g');
/** Arabic joins its article, and a conjunction or preposition before that, to the word. */
const ARABIC_ARTICLE = /^[وف]?(?:[بك]?ال|لل)(?=...)/;
/** Of a longer word, such as a hash, only the start counts. */
const LONGEST_WORD = 80;

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** The stemmer knows English endings alone. On other words in these letters it does little, and the same to each. */
export const isStemmed = (term: string): boolean => /^[a-z]+$/.test(term);

function toTerm(word: string): string {
  const folded = word
    .normalize('NFKD')
    .slice(0, LONGEST_WORD)
    .toLowerCase()
    .replace(OPTIONAL_MARKS, '')
    .replace(VARIANT_LETTERS, (letter) => PLAIN_LETTERS.get(letter) ?? letter);
  return isStemmed(folded) ? stemmer(folded) : folded.replace(ARABIC_ARTICLE, '');
}

/** A word, and its parts if it has any. A Chinese character has a meaning of its own, so it is a part too. */
function withParts(word: string): string[] {
  const parts = word.match(HAN) ?? word.split(JOINT);
  return parts[0] === word ? parts : [word, ...parts];
}

/** The terms of one match of `RUN`. */
export function extractRunTerms(run: string): string[] {
  // A table may hold millions of different numbers, which need none of the steps below.
  if (run.length <= LONGEST_WORD && /^\d+$/.test(run)) return [run];
  const words = UNSPACED.test(run) ? Array.from(segmenter.segment(run.normalize('NFKC')), (it) => it.segment) : [run];
  return words.flatMap(withParts).map(toTerm).filter(Boolean);
}

export const extractTerms = (text: string): string[] => (text.match(RUN) ?? []).flatMap(extractRunTerms);

/** A table of a million ids may take longer to index than a search has, and no search would ever get past it. */
export function hasTooManyWords(text: string): boolean {
  if (text.length <= LIMITS.rankedWords * 2) return false;
  const words = new Set<string>();
  for (const [run] of text.matchAll(RUN)) {
    // In a script without spaces a run is a phrase, and nearly every phrase is new.
    if (!words.has(run) && !UNSPACED.test(run) && words.add(run).size > LIMITS.rankedWords) return true;
  }
  return false;
}

const FULL_WORD = 5;

/**
 * From 0 to 1, how much a term of a query counts. Words such as "did" or "wo" are rare in notes, which ask few
 * questions, and so would seem to matter. In every language such words are short, which saves a list of them for each.
 */
export function weighTerm(term: string): number {
  // A Chinese character says about as much as three letters.
  return /\p{N}/u.test(term) ? 1 : Math.min(1, term.replace(HAN, '...').length / FULL_WORD);
}

/** Terms that differ within their first letters are never taken for forms of one word. */
export const SHORTEST_ROOT = 3;
/** A shorter term lies inside too many others by chance. A katakana character is a whole syllable. */
const SHORTEST_INNER_WORD = { letters: 5, katakana: 3 };
const KATAKANA = /^\p{sc=Katakana}/u;
/** How much of the shorter term two forms have in common, at least. A term that was not stemmed still has its ending. */
const ROOT_SHARE = { stemmed: 0.65, whole: 0.55 };

/** Numbers have no other forms. */
export const hasForms = (term: string): boolean => term.length >= SHORTEST_ROOT && !/\p{N}/u.test(term);

/** Whether a term is looked for inside compounds. */
export const isInnerWord = (term: string): boolean =>
  term.length >= SHORTEST_INNER_WORD[KATAKANA.test(term) ? 'katakana' : 'letters'];

/**
 * From 0 to 1, how far `term` counts as a form of `asked`. Most languages inflect at the end of a word, so two terms
 * are related if most of the shorter one starts the other. A compound is related to a word that it contains. This needs
 * no knowledge of which language a file is in.
 */
export function likeness(asked: string, term: string): number {
  if (term.includes(asked) && isInnerWord(asked)) return asked.length / term.length;
  let shared = 0;
  while (shared < asked.length && asked[shared] === term[shared]) shared++;
  const share = ROOT_SHARE[isStemmed(asked) ? 'stemmed' : 'whole'];
  const needed = Math.max(SHORTEST_ROOT, share * Math.min(asked.length, term.length));
  return shared < needed ? 0 : shared / Math.max(asked.length, term.length);
}
