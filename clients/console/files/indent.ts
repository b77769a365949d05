/** Spaces in a file that is indented with them, since a tab would break YAML or Python there. */
function detectIndent(text: string): string {
  const first = /^(?:\t| {2,})(?=\s*\S)/m.exec(text)?.[0] ?? '\t';
  return first === '\t' ? first : ' '.repeat(first.length % 4 === 0 ? 4 : 2);
}

/** Unlike setting the value, this command keeps the browser's own undo, and nothing has replaced it for that. */
const type = (text: string) => document.execCommand(text ? 'insertText' : 'delete', false, text);

/** What Tab does, or with `outward` Shift+Tab. It never replaces selected text: the lines of a selection move. */
export function indent(area: HTMLTextAreaElement, outward: boolean): void {
  const { value, selectionStart: start, selectionEnd: end } = area;
  const unit = detectIndent(value);
  if (start === end && !outward) {
    type(unit);
    return;
  }
  const from = value.slice(0, start).lastIndexOf('\n') + 1;
  const lineEnd = value.indexOf('\n', Math.max(start, end - 1));
  const before = value.slice(from, lineEnd < 0 ? undefined : lineEnd);
  const leading = new RegExp(`^(\t| {1,${unit === '\t' ? 4 : unit.length}})`);
  const after = before
    .split('\n')
    .map((line) => (outward ? line.replace(leading, '') : line && unit + line))
    .join('\n');
  if (after === before) return;
  area.setSelectionRange(from, from + before.length);
  type(after);
  const caret = Math.max(from, start + after.length - before.length);
  if (start === end) area.setSelectionRange(caret, caret);
  else area.setSelectionRange(from, from + after.length);
}
