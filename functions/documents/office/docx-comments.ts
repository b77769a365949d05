import { nameComment } from '../markdown.js';
import { type Context, createAttachments } from './docx-context.js';
import { readFlat } from './docx-paragraphs.js';
import { joinShown } from './docx-pieces.js';
import type { OfficePackage, Relationships } from './package.js';
import { attribute, descendants, isTrue } from './xml.js';

/** Fills the context's comments. Whether one is a reply or is resolved is kept in a part of its own. */
export async function readComments(file: OfficePackage, relationships: Relationships, context: Context): Promise<void> {
  const parts = relationships.parts('commentsExtended').filter((it) => file.has(it));
  const states = new Map((await file.elements(parts, 'commentEx')).map((it) => [attribute(it, 'paraId') ?? '', it]));
  for (const part of relationships.parts('comments')) {
    const related = await file.relationships(part);
    for (const it of await file.elements([part], 'comment')) {
      const attached = createAttachments();
      const words = joinShown(readFlat(it, {}, { ...context, related, hidesWhiteText: false }, attached));
      const state = states.get(attribute(descendants(it, 'p').at(-1), 'paraId') ?? '');
      context.comments.set(attribute(it, 'id'), {
        kind: nameComment(attribute(state, 'paraIdParent') !== undefined, isTrue(attribute(state, 'done'))),
        text: [words, ...new Set(attached.lines.map(({ text }) => text))].join(' '),
        author: attribute(it, 'author'),
      });
    }
  }
}
