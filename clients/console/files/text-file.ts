import { diffArrays } from 'diff';
import { AfsError } from '../../../common/errors.js';

export interface TextFile {
  /** With LF for every line end, as a text area has it. */
  text: string;
  /** Such as `UTF-8 · CRLF`. */
  format: string;
  /** The bytes of an edited text. The encoding, the BOM and each untouched line's end stay as they were. */
  encode(text: string): Uint8Array;
}

const BOMS = [
  { bom: [0xef, 0xbb, 0xbf], encoding: 'UTF-8', label: 'UTF-8 with BOM' },
  { bom: [0xff, 0xfe], encoding: 'UTF-16LE', label: 'UTF-16 LE' },
  { bom: [0xfe, 0xff], encoding: 'UTF-16BE', label: 'UTF-16 BE' },
];
const PLAIN = { bom: [], encoding: 'UTF-8', label: 'UTF-8' };
const END_NAMES: Record<string, string> = { '\n': 'LF', '\r\n': 'CRLF', '\r': 'CR' };
const DIFF_MS = 5000;

function toBytes(text: string, encoding: string): Uint8Array {
  if (encoding === 'UTF-8') return new TextEncoder().encode(text);
  const view = new DataView(new ArrayBuffer(text.length * 2));
  for (let at = 0; at < text.length; at++) view.setUint16(at * 2, text.charCodeAt(at), encoding === 'UTF-16LE');
  return new Uint8Array(view.buffer);
}

/** For a file with mixed line ends. A changed line takes the end of the line it replaces, and a new one the usual. */
function withEnds(before: string, ends: string[], usual: string, after: string): string {
  const lines = after.split('\n');
  const parts = diffArrays(before.split('\n'), lines, { timeout: DIFF_MS });
  if (!parts) {
    const message =
      'The file mixes line ends, and too much of it changed to keep them. Save the edit in smaller steps.';
    throw new AfsError('too_large', message);
  }
  let [at, replaced] = [0, [] as string[]];
  const chosen = parts.flatMap(({ added, removed, value }) => {
    if (added) return value.map((_, index) => replaced[index] ?? usual);
    const own = value.map(() => ends[at++] ?? usual);
    replaced = removed ? own : [];
    return removed ? [] : own;
  });
  return lines
    .map((line, index) => {
      // An LF straight after a lone CR would join it, and the empty line would be lost.
      if (line === '' && chosen[index] === '\n' && chosen[index - 1] === '\r') chosen[index] = '\r\n';
      return index === lines.length - 1 ? line : line + chosen[index];
    })
    .join('');
}

/** `undefined` for what a browser cannot write back exactly: binary data, or text in a legacy encoding. */
export function decodeText(bytes: Uint8Array): TextFile | undefined {
  const { bom, encoding, label } = BOMS.find(({ bom }) => bom.every((byte, at) => bytes[at] === byte)) ?? PLAIN;
  let raw: string;
  try {
    raw = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes.subarray(bom.length));
  } catch {
    return undefined;
  }
  if (raw.includes('\0')) return undefined;
  const ends = raw.match(/\r\n|\r|\n/g) ?? [];
  const tally = new Map<string, number>();
  for (const end of ends) tally.set(end, (tally.get(end) ?? 0) + 1);
  const usual = [...tally].sort((a, b) => b[1] - a[1])[0]?.[0] ?? '\n';
  const text = raw.replace(/\r\n?/g, '\n');
  return {
    text,
    format: `${label} · ${tally.size > 1 ? 'Mixed line ends' : END_NAMES[usual]}`,
    encode: (edited) => {
      const body = tally.size > 1 ? withEnds(text, ends, usual, edited) : edited.replaceAll('\n', usual);
      return toBytes(bom.length > 0 ? `\ufeff${body}` : body, encoding);
    },
  };
}
