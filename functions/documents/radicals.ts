// Many fonts draw a Chinese character and the radical that looks the same with one glyph, and name it as the radical.

const FIRST = 0x2e80;
/** Unicode's equivalent character for each code of the CJK Radicals Supplement, which no normal form maps. */
const EQUIVALENTS = [
  ...'⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑𫜹忄心扌攵\u2e9a旡日月歺母民氵氺灬爫爫丬牛',
  ...'犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑',
  ...'钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟',
];

export const replaceRadicals = (text: string): string =>
  text.replace(/[\u2e80-\u2ef3]/g, (radical) => EQUIVALENTS[radical.charCodeAt(0) - FIRST] ?? radical);
