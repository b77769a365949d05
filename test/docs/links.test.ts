import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { marked, type Token } from 'marked';
import { expect, it } from 'vitest';
import { PROJECT_ROOT } from '../support/programs.js';

const pages = ['.', 'docs'].flatMap((folder) =>
  readdirSync(join(PROJECT_ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);

function readTokens(page: string): Token[] {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(readFileSync(join(PROJECT_ROOT, page), 'utf8')), (token) => void tokens.push(token));
  return tokens;
}

/** The anchors that GitHub gives a page's headings. */
const listAnchors = (page: string): string[] =>
  readTokens(page)
    .flatMap((token) => (token.type === 'heading' ? [token.text.toLowerCase()] : []))
    .map((text) => text.replace(/[^\p{L}\p{N} _-]/gu, '').replaceAll(' ', '-'));

/** The links and images of a page that stay within the project. */
const listLinks = (page: string) =>
  readTokens(page)
    .flatMap((token): string[] => (token.type === 'link' || token.type === 'image' ? [token.href] : []))
    .filter((href) => !/^[a-z]+:/.test(href))
    .map((href) => {
      const [path, anchor] = href.split('#');
      return { href, anchor, target: path ? join(dirname(page), path) : page };
    });

it.each(pages)('every link of %s leads to a file and a heading that exist', (page) => {
  const broken = listLinks(page).filter(
    ({ target, anchor }) =>
      !existsSync(join(PROJECT_ROOT, target)) || (anchor !== undefined && !listAnchors(target).includes(anchor)),
  );
  expect(broken.map(({ href }) => href)).toEqual([]);
});

it('the README links to every page', () => {
  expect(['README.md', ...listLinks('README.md').map(({ target }) => target)]).toEqual(expect.arrayContaining(pages));
});
