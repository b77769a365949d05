// Finds the words that each comment is on. "Should be 600" means little after a paragraph with three figures.
import { oneLine } from '../markdown.js';
import { joinRuns } from '../runs.js';
import type { CommentReference } from './docx-context.js';
import { joinShown, type Piece } from './docx-pieces.js';
import { shorten } from './quotes.js';
import { attribute, type XmlElement } from './xml.js';

/** A comment may be on words that are deleted. */
const joinMarked = (pieces: Piece[]): string => oneLine(joinShown(pieces)) || oneLine(joinRuns(pieces));

/** `marks` has a paragraph's elements about comments, each with the number of pieces that come before it. */
export function listCommentReferences(marks: Map<XmlElement, number>, pieces: Piece[]): CommentReference[] {
  const whole = joinMarked(pieces);
  const starts = new Map<string | undefined, number>();
  const quotes = new Map<string | undefined, string>();
  const references: CommentReference[] = [];
  for (const [mark, at] of marks) {
    const id = attribute(mark, 'id');
    if (mark.name === 'commentRangeStart') starts.set(id, at);
    else if (mark.name === 'commentReference') references.push({ id, quote: quotes.get(id) });
    else {
      const words = joinMarked(pieces.slice(starts.get(id) ?? at, at));
      if (words && words !== whole) quotes.set(id, `"${shorten(words)}"`);
    }
  }
  return references;
}
