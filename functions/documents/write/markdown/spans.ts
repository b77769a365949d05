import { DomUtils, parseDocument } from 'htmlparser2';
import type { MarkedToken, Token } from 'marked';
import type { Notes } from '../notes.js';

type Mark = 'bold' | 'italic' | 'strike' | 'underline' | 'code' | 'raised' | 'lowered' | 'highlight';

interface Target {
  href: string;
  title?: string;
}

/** A stretch of text that looks the same throughout. A line break is `\n`. */
export interface Span extends Partial<Record<Mark, boolean>> {
  text: string;
  /** The spans of one link share this object. */
  link?: Target;
  /** The text is then its description. */
  image?: Target;
  /** The label of a footnote. The text is then its mark as it was typed. */
  footnote?: string;
}

type Look = Omit<Span, 'text'>;

const TOKEN_MARKS = { strong: 'bold', em: 'italic', del: 'strike' } as const;
const TAG_MARKS: [RegExp, Mark][] = [
  [/^(b|strong)$/, 'bold'],
  [/^(i|em)$/, 'italic'],
  [/^(s|del|strike)$/, 'strike'],
  [/^(u|ins)$/, 'underline'],
  [/^(code|kbd)$/, 'code'],
  [/^sup$/, 'raised'],
  [/^sub$/, 'lowered'],
  [/^mark$/, 'highlight'],
];
const WRAPPERS = /^(div|p|span|center|font|small|details|summary|figure|figcaption)$/;

export const joinSpans = (spans: Span[]): string => spans.map(({ text }) => text).join('');

const decodeEntities = (text: string): string =>
  text.replace(/&#?\w{1,32};/g, (entity) => {
    const decoded = DomUtils.textContent(parseDocument(entity));
    // HTML would also take the "&not" of "&notes;".
    return /.;$/.test(decoded) ? entity : decoded;
  });

const toTarget = ({ href, title }: { href: string; title?: string | null }): Target => ({
  href: decodeEntities(href),
  title: title ? decodeEntities(title) : undefined,
});

/** Flattens the tokens of one paragraph or cell. With `joinsLines`, a plain line end is a space. */
export function readSpans(tokens: Token[], notes: Notes, joinsLines = false): Span[] {
  const spans: Span[] = [];
  const closedTags = new Set<string>();
  /** What the HTML tags that are now open have set. */
  const tagged: Look = {};
  const add = (text: string, look: Look) => void spans.push({ ...tagged, ...look, text });

  const readTag = (html: string, look: Look) => {
    if (/^<!--.*-->$/s.test(html)) return notes.add('HTML comments were left out');
    const [, closes, written = ''] = /^<(\/?)([\w-]*)/.exec(html) ?? [];
    const name = written.toLowerCase();
    const [element] = parseDocument(html).children;
    const { href, src, alt = '', title } = element && 'attribs' in element ? element.attribs : ({} as never);
    // The "<b>" of "if a<b>c", or of a placeholder, is never closed.
    const isPaired = closedTags.has(name);
    const mark = isPaired && TAG_MARKS.find(([names]) => names.test(name))?.[1];
    if (name === 'br') add('\n', look);
    else if (name === 'img' && src) add(alt, { ...look, image: { href: src, title } });
    else if (mark) tagged[mark] = !closes;
    else if (name === 'a' && isPaired) tagged.link = href ? { href, title } : undefined;
    else if (WRAPPERS.test(name)) {
      notes.add('These HTML tags were left out, and their text was kept', `<${name}>`);
      if (closes && /^(div|p|summary)$/.test(name)) add('\n', look);
    } else {
      notes.add('This HTML is shown as it was typed, so use Markdown for what it should do', html);
      add(html, look);
    }
  };

  const read = (list: Token[], look: Look): void => {
    for (const { type, raw } of list)
      if (type === 'html' && raw.startsWith('</')) closedTags.add(raw.slice(2, -1).trim().toLowerCase());
    for (const any of list) {
      const token = any as MarkedToken;
      if (any.type === 'footnoteMark') add(any.raw, { ...look, footnote: any.label });
      else if (any.type === 'formula') {
        notes.add('Formulas are shown as they were typed, and are not typeset', any.raw);
        add(any.raw, look);
      } else if (token.type === 'strong' || token.type === 'em' || token.type === 'del')
        read(token.tokens, { ...look, [TOKEN_MARKS[token.type]]: true });
      else if (token.type === 'link' && token.text === '') add(token.href, { ...look, link: toTarget(token) });
      else if (token.type === 'link') read(token.tokens, { ...look, link: toTarget(token) });
      else if (token.type === 'image')
        add(joinSpans(readSpans(token.tokens, notes)), { ...look, image: toTarget(token) });
      else if (token.type === 'codespan') add(token.text, { ...look, code: true });
      else if (token.type === 'br') add('\n', look);
      else if (token.type === 'escape') add(token.text, look);
      else if (token.type === 'html') readTag(token.raw, look);
      else if (token.type === 'text') {
        const afterBreak = spans.at(-1)?.text === '\n' ? token.text.replace(/^\s*\n/, '') : token.text;
        add(decodeEntities(afterBreak.replace(/ ?\n[ \t]*/g, joinsLines ? ' ' : '\n')), look);
      } else if (token.type !== 'checkbox') add(token.raw, look);
    }
  };
  read(tokens, {});
  return spans;
}
