// What layout needs to know of the writing systems in a text.

const RIGHT_TO_LEFT = '\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc';
const STARTS_RIGHT_TO_LEFT = new RegExp(`^\\P{L}*(?=\\p{L})[${RIGHT_TO_LEFT}]`, 'u');
/** Right-to-left words, with the spaces and signs between and after them. */
const RIGHT_TO_LEFT_STRETCH = new RegExp(`([${RIGHT_TO_LEFT}](?:[${RIGHT_TO_LEFT}]|[^\\p{L}\\p{N}])*)`, 'u');
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;

/** As in Unicode's own rule, the first letter decides. */
export const isRightToLeft = (text: string): boolean => STARTS_RIGHT_TO_LEFT.test(text);

/** The parts of a text, of which those at odd positions run from right to left. Some may be empty. */
export const splitByDirection = (text: string): string[] => text.split(RIGHT_TO_LEFT_STRETCH);

/** The width of the longest line, in Latin characters. */
export function measureText(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  return text.split('\n').reduce((most, line) => Math.max(most, line.length + (line.match(WIDE)?.length ?? 0)), 0);
}

/** The width of the longest piece that cannot be broken. East Asian text may break anywhere. */
export const measureLongestWord = (text: string): number =>
  text
    .replace(WIDE, ' ')
    .split(/[ \t\n]/)
    .reduce((most, word) => Math.max(most, word.length), 2);

/** Chinese, Japanese and Korean share characters but draw them differently, so a document must name its language. */
export function findEastAsianLanguage(text: string): { tag: string; font: string } {
  if (/[\u3041-\u30fa]/.test(text)) return { tag: 'ja-JP', font: 'Yu Gothic' };
  if (/[\uac00-\ud7a3]/.test(text)) return { tag: 'ko-KR', font: 'Malgun Gothic' };
  return { tag: 'zh-CN', font: 'Microsoft YaHei' };
}
