// The styles of list number that Word writes in the document's language, such as One, First and 1st.

const UNITS = [
  ...['', 'one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten', 'eleven', 'twelve'],
  ...['thirteen', 'fourteen', 'fifteen', 'sixteen', 'seventeen', 'eighteen', 'nineteen'],
];
const TENS = ['', '', 'twenty', 'thirty', 'forty', 'fifty', 'sixty', 'seventy', 'eighty', 'ninety'];
const IRREGULAR_ORDINALS = new Map(
  Object.entries({
    one: 'first',
    two: 'second',
    three: 'third',
    five: 'fifth',
    eight: 'eighth',
    nine: 'ninth',
    twelve: 'twelfth',
  }),
);

function spell(number: number): string {
  if (number >= 100) return `${spell(Math.floor(number / 100))} hundred ${spell(number % 100)}`.trim();
  return UNITS[number] ?? [TENS[Math.floor(number / 10)], UNITS[number % 10]].filter(Boolean).join('-');
}

const spellOrdinal = (number: number): string =>
  spell(number).replace(/\w+$/, (last) => IRREGULAR_ORDINALS.get(last) ?? `${last.replace(/y$/, 'ie')}th`);

const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Gives `undefined` for a style that does not depend on the language, and for a number past 999. */
export function writeEnglishNumeral(number: number, style: string | undefined): string | undefined {
  if (!(number >= 1 && number < 1000)) return undefined;
  if (style === 'cardinalText') return capitalize(spell(number));
  if (style === 'ordinalText') return capitalize(spellOrdinal(number));
  return style === 'ordinal' ? number + spellOrdinal(number).slice(-2) : undefined;
}
