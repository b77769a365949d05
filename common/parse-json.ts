/**
 * The value of a JSON text, or `fallback` if the text is not JSON. The parser's error is dropped, since it quotes the
 * text, which may be a secret or a file's content.
 */
export function tryParseJson(text: string, fallback?: unknown): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return fallback;
  }
}
