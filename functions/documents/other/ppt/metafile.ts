// The words in a drawing of Windows, as Microsoft's [MS-EMF] and [MS-WMF] specify it. A slide shows an embedded table or
// chart as such a drawing. It holds only placed pieces of text, so no columns are claimed.
import iconv from 'iconv-lite';
import { oneLine } from '../../markdown.js';
import { isSymbolFont } from '../../symbol-fonts.js';

interface Piece {
  text: string;
  x: number;
  y: number;
  /** Is 0 if the drawing does not say. */
  width: number;
}

const EMF = { font: 82, text: 84 };
const WMF = { font: 0x02fb, plainText: 0x0521, text: 0x0a32 };
const WMF_HEAD_BYTES = 18;
const [HAS_BOX, HAS_GLYPHS] = [0x06, 0x10];
/** Higher numbers are the character sets of other code pages than the Western one. */
const LAST_WESTERN_SET = 2;

/** Its lines in the order in which they are drawn. A drawing whose bytes may stand for other signs gives none. */
export function readMetafile(drawing: Buffer, isEnhanced: boolean): string[] {
  const lines: string[] = [];
  let last: Piece | undefined;
  for (const piece of isEnhanced ? listEmfPieces(drawing) : listWmfPieces(drawing)) {
    // A piece that starts where the last one ended may go on with its word, but two cells' figures must not join.
    const goesOn = last?.width && Math.abs(last.x + last.width - piece.x) <= 1 && !/^\d/.test(piece.text);
    lines.push(last?.y === piece.y ? `${lines.pop()}${goesOn ? '' : ' '}${piece.text}` : piece.text);
    last = piece;
  }
  return lines.map(oneLine).filter(Boolean);
}

/** Each character's width is a number of `bytes` bytes. */
function sumWidths(widths: Buffer, count: number, bytes: number): number {
  let sum = 0;
  for (let at = 0; at < count && (at + 1) * bytes <= widths.length; at++) sum += widths.readIntLE(at * bytes, bytes);
  return sum;
}

const namesSymbols = (name: string): boolean => isSymbolFont(name.split('\0')[0] ?? '');

function listEmfPieces(drawing: Buffer): Piece[] {
  const pieces: Piece[] = [];
  for (let at = 0; at + 8 <= drawing.length; ) {
    const record = drawing.subarray(at, at + Math.max(8, drawing.readUInt32LE(at + 4)));
    const type = record.readUInt32LE();
    at += record.length;
    if (type === EMF.font && namesSymbols(record.toString('utf16le', 40, 104))) return [];
    if (type !== EMF.text) continue;
    const [x = 0, y = 0, count = 0, start = 0, options = 0] = [36, 40, 44, 48, 52].map((it) => record.readInt32LE(it));
    if (options & HAS_GLYPHS) return [];
    const width = sumWidths(record.subarray(record.readUInt32LE(72) || record.length), count, 4);
    pieces.push({ text: record.toString('utf16le', start, start + 2 * count), x, y, width });
  }
  return pieces;
}

function listWmfPieces(drawing: Buffer): Piece[] {
  const pieces: Piece[] = [];
  for (let at = WMF_HEAD_BYTES; at + 6 <= drawing.length; ) {
    const record = drawing.subarray(at, at + Math.max(6, 2 * drawing.readUInt32LE(at)));
    const type = record.readUInt16LE(4);
    at += record.length;
    if (type === WMF.font && (record.readUInt8(19) > LAST_WESTERN_SET || namesSymbols(record.toString('latin1', 24))))
      return [];
    if (type !== WMF.text && type !== WMF.plainText) continue;
    const isPlain = type === WMF.plainText;
    const count = record.readUInt16LE(isPlain ? 6 : 10);
    const start = isPlain ? 8 : record.readUInt16LE(12) & HAS_BOX ? 22 : 14;
    const end = start + count + (count % 2);
    const place = isPlain ? end : 6;
    pieces.push({
      text: iconv.decode(record.subarray(start, start + count), 'cp1252'),
      y: record.readInt16LE(place),
      x: record.readInt16LE(place + 2),
      width: isPlain ? 0 : sumWidths(record.subarray(end), count, 2),
    });
  }
  return pieces;
}
