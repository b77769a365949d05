import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SEED } from '../support/random.js';
import { make } from './support.js';

const SYNTAX = [
  ...[
    '\n',
    '\n',
    '\n\n',
    '\n\n',
    ' ',
    ' ',
    '\n  ',
    '\n    ',
    '\n# ',
    '\n- ',
    '\n1. ',
    '\n> ',
    '\n- [ ] ',
    '\n---\n',
    '\n===\n',
  ],
  ...[
    '*',
    '**',
    '_',
    ' ~~',
    '~~ ',
    '`',
    '\n```\n',
    '$',
    '$$',
    '\\',
    '&',
    ';',
    '[',
    ']',
    '](',
    ')',
    '![',
    ']: ',
    '[^a]',
    '\n[^a]: ',
  ],
  ...['|', ' | ', '\n|a|b|\n|-|-|\n', '<', '>', '<b>', '</b>', '<br>', '\n<div>', '</div>', '<pre>', '\0', 'שלום'],
];

it('every word of any Markdown is in the document, unless it is refused or a note tells why', async () => {
  const pieces = fc.array(fc.tuple(fc.constantFrom(...SYNTAX), fc.boolean()), { minLength: 20, maxLength: 60 });
  const keepsWords = fc.asyncProperty(pieces, async (drawn) => {
    const markdown = drawn.map(([syntax, hasWord], at) => syntax + (hasWord ? `w${at}x` : '')).join('');
    const made = await make('docx', markdown).catch((error) => {
      expect(error.message).toContain('more cells than its header');
    });
    if (!made) return;
    const kept = made.parts['word/document.xml'] + made.parts['word/footnotes.xml'] + made.notes;
    expect(
      (markdown.match(/w\d+x/g) ?? []).filter((word) => !kept.includes(word)),
      JSON.stringify(markdown),
    ).toEqual([]);
  });
  await fc.assert(keepsWords, { seed: SEED, numRuns: 30 });
});
