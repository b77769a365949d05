// Word and PowerPoint store equations in the same way. They are written in the notation that people type.
import { child, isTrue, valueAt, type XmlElement } from './xml.js';

const bracket = (text: string): string => (/[^\p{L}\p{N}.]/u.test(text) ? `(${text})` : text);
const addSign = (sign: string, text: string): string => (text ? sign + bracket(text) : '');

/** After these, a letter or digit would read as part of the exponent, the index or the divisor. */
const ENDS_OPEN = new Set(['sSup', 'sSub', 'sSubSup', 'f', 'rad', 'sup', 'sub', 'limLow', 'limUpp']);

/** `leftOut` names the elements to pass over, which are one side of the tracked changes. */
export function writeEquation(equation: XmlElement, leftOut: string[] = []): string {
  function writeAll(parent: XmlElement | undefined): string {
    const parts: string[] = [];
    let before = { name: '', text: '' };
    for (const it of parent?.children ?? []) {
      const text = writeOne(it);
      if (!text) continue;
      const wouldJoin = ENDS_OPEN.has(before.name) && /^[\p{L}\p{N}]/u.test(text);
      // Without the space, 1½ would read as 11/2.
      const isMixedNumber = it.name === 'f' && /[\p{L}\p{N}]$/u.test(before.text);
      parts.push(wouldJoin || isMixedNumber ? ` ${text}` : text);
      before = { name: it.name, text };
    }
    return parts.join('');
  }

  function writeOne(it: XmlElement): string {
    if (leftOut.includes(it.name)) return '';
    const writePart = (name: string) => writeAll(child(it, name));
    const writeEach = (name: string) => it.children.filter((part) => part.name === name).map(writeAll);
    switch (it.name) {
      case 't':
      case 'delText':
        return it.text;
      case 'f': {
        const sign = valueAt(it, 'fPr', 'type') === 'noBar' ? ' over ' : '/';
        return bracket(writePart('num')) + sign + bracket(writePart('den'));
      }
      case 'sup':
        return addSign('^', writeAll(it));
      case 'sub':
        return addSign('_', writeAll(it));
      case 'lim':
        return addSign(it.parent?.name === 'limUpp' ? '^' : '_', writeAll(it));
      case 'rad': {
        const [degree, radicand] = [writePart('deg'), bracket(writePart('e'))];
        return degree ? `${radicand}^(1/${bracket(degree)})` : `√${radicand}`;
      }
      case 'nary':
        return `${valueAt(it, 'naryPr', 'chr') ?? '∫'}${writeAll(it)}`;
      case 'acc':
        return bracket(writePart('e')) + (valueAt(it, 'accPr', 'chr') ?? '\u0302');
      case 'bar':
        return bracket(writePart('e')) + (valueAt(it, 'barPr', 'pos') === 'top' ? '\u0305' : '\u0332');
      case 'phant':
        return isTrue(valueAt(it, 'phantPr', 'show') ?? '1') ? writeAll(it) : '';
      case 'fName':
        return `${writeAll(it)} `;
      case 'eqArr':
        return writeEach('e').join('; ');
      case 'oMathPara':
        return writeEach('oMath').join('; ');
      case 'mr':
        return `[${writeEach('e').join(', ')}]`;
      case 'd': {
        const findSign = (name: string, usual: string) => valueAt(it, 'dPr', name) ?? usual;
        return findSign('begChr', '(') + writeEach('e').join(findSign('sepChr', '|')) + findSign('endChr', ')');
      }
      default:
        return writeAll(it);
    }
  }
  return writeOne(equation);
}
