import { tryParseJson } from '../../../common/parse-json.js';

/*
 * A model writes a tool call in a markup of its own, which its server should turn into a call. With the wrong chat
 * template it arrives as text. That text is never run, since a model that quotes a file could write the same.
 */

/** How the families of open models begin a call, or a result that they make up. */
const MARKERS = [
  ...['<tool_call>', '<tool_calls>', '<tool_response>', '<minimax:tool_call>', '<seed:tool_call>'],
  ...['<function_call>', '<function_calls>', '<function=', '<invoke name=', '[TOOL_CALLS]'],
  ...['<|tool_call', '<|python_tag|>', '<|channel|>commentary to=', '<｜tool▁call', '<｜DSML｜'],
];
const LONGEST_MARKER = Math.max(...MARKERS.map(({ length }) => length));
const MARKER = MARKERS.map((marker) => marker.replace(/[[\]|]/g, '\\$&')).join('|');
const ANY_MARKER = new RegExp(MARKER);
const CODE_OR_MARKER = new RegExp(`\`\`\`[^]*?\`\`\`|\`[^\`\\n]*\`|(${MARKER})`, 'g');

/** Llama's markup is bare JSON. It shows within this many characters. */
const BARE_CALL_LENGTH = 160;
const BARE_CALL = /^\s*\[?\s*\{\s*(?:"type":\s*"function",\s*)?"name":\s*"([\w-]+)",\s*"(?:arguments|parameters)":/;

/** The text up to its first call in markup, or all of it. A marker in code, in JSON or in a sentence is only quoted. */
export function beforeMarkup(text: string, toolNames: string[]): string {
  if (toolNames.includes(BARE_CALL.exec(text.slice(0, BARE_CALL_LENGTH))?.[1] ?? '')) return '';
  if (!ANY_MARKER.test(text) || tryParseJson(text) !== undefined) return text;
  for (const { 1: marker, index } of text.matchAll(CODE_OR_MARKER)) {
    if (!marker) continue;
    const opensLine = index === 0 || text[index - 1] === '\n';
    const goesOnAsCall = /^(\s*[{[<]|["\w|▁_])/.test(text.slice(index + marker.length));
    if (opensLine || goesOnAsCall) return text.slice(0, index).trimEnd();
  }
  return text;
}

/** Passes a reply on as it is written, but holds back whatever may turn out to be markup. */
export class MarkupFilter {
  private shown = '';
  private held = '';
  private holdsAll = false;

  constructor(
    private readonly toolNames: string[],
    private readonly show: (delta: string) => void,
  ) {}

  get written(): string {
    return this.shown + this.held;
  }

  add(delta: string): void {
    this.held += delta;
    if (!this.holdsAll) this.release(this.safeLength());
  }

  /** Shows what is left of `text`, which is the whole reply less any markup. */
  finish(text: string): void {
    if (this.written.startsWith(text)) this.release(text.length - this.shown.length);
  }

  private safeLength(): number {
    const { held } = this;
    if (!this.shown && /^\s*([{[]|$)/.test(held)) {
      if (held.length < BARE_CALL_LENGTH) return 0;
      this.holdsAll = beforeMarkup(held, this.toolNames) === '';
      if (this.holdsAll) return 0;
    }
    const marker = held.search(ANY_MARKER);
    this.holdsAll = marker >= 0;
    if (this.holdsAll) return marker;
    let length = Math.max(0, held.length - LONGEST_MARKER);
    while (!MARKERS.some((it) => it.startsWith(held.slice(length)))) length++;
    return length;
  }

  private release(length: number): void {
    if (length <= 0) return;
    const delta = this.held.slice(0, length);
    this.shown += delta;
    this.held = this.held.slice(length);
    this.show(delta);
  }
}
