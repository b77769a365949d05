// The ways in which lists and notes write their numbers. The styles have Word's names.

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const LATIN = 'abcdefghijklmnopqrstuvwxyz';
const RUSSIAN = 'абвгдежзиклмнопрстуфхцчшщыэюя';

/** After its last sign, each of these begins again with the signs doubled. */
const ALPHABETS = new Map(
  Object.entries({
    lowerLetter: LATIN,
    upperLetter: LATIN,
    russianLower: RUSSIAN,
    russianUpper: RUSSIAN,
    chicago: '*†‡§',
  }),
);

/** Past its last sign, each of these is written in digits. */
const SERIES = new Map(
  Object.entries({
    decimalEnclosedCircle: '①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳',
    decimalEnclosedCircleChinese: '①②③④⑤⑥⑦⑧⑨⑩',
    ideographTraditional: '甲乙丙丁戊己庚辛壬癸',
    ideographLegalTraditional: '壹貳參肆伍陸柒捌玖拾',
    chineseLegalSimplified: '壹贰叁肆伍陆柒捌玖拾',
    aiueoFullWidth: 'アイウエオカキクケコサシスセソタチツテト',
    irohaFullWidth: 'イロハニホヘトチリヌルヲワカヨタレソツネ',
    ganada: '가나다라마바사아자차카타파하',
    hebrew1: 'אבגדהוזחטי',
    hebrew2: 'אבגדהוזחטיכלמנסעפצקרשת',
    arabicAlpha: 'أبتثجحخدذرزسشصضطظعغفقكلمنهوي',
    arabicAbjad: 'أبجدهوزحطيكلمنسعفصقرشتثخذضظغ',
  }),
);

function writeRoman(number: number): string {
  const [letters, value] = ROMAN.find(([, value]) => value <= number) ?? [];
  return value ? letters + writeRoman(number - value) : '';
}

/** Up to 99. */
function writeChinese(number: number): string {
  const digit = (value: number) => '一二三四五六七八九'[value - 1] ?? '';
  const tens = Math.floor(number / 10);
  return `${tens > 1 ? digit(tens) : ''}${tens > 0 ? '十' : ''}${digit(number % 10)}`;
}

/** A number in one of Word's styles. Other styles, and those that depend on a language, are written in digits. */
export function writeNumeral(number: number, style = ''): string {
  if (style === 'none') return '';
  if (!(number >= 1 && number < 4000)) return String(number);
  const setCase = (text: string) => (/upper/i.test(style) ? text.toUpperCase() : text);
  if (style.endsWith('Roman')) return setCase(writeRoman(number));
  const alphabet = ALPHABETS.get(style);
  if (alphabet)
    return setCase(alphabet.charAt((number - 1) % alphabet.length).repeat(Math.ceil(number / alphabet.length)));
  if (/^(chinese|japanese|taiwanese)Counting/.test(style) && number < 100) return writeChinese(number);
  return SERIES.get(style)?.[number - 1] ?? String(number).padStart(style === 'decimalZero' ? 2 : 1, '0');
}

/** A tick, a cross or a check box says something about its item. Any other bullet is only a bullet. */
export const writeBullet = (sign: string): string => (/^[☐☑☒✓✔✅✕✖✗✘❌❎×]\ufe0f?$/u.test(sign) ? `- ${sign}` : '-');
