import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { AfsError } from '../../../../common/errors.js';
import type { Notes } from '../notes.js';
import { lexMarkdown } from './lexer.js';
import { readSpans, type Span } from './spans.js';

export interface TableBlock {
  kind: 'table';
  /** The header is the first. */
  rows: Span[][][];
  align: Tokens.Table['align'];
}

export interface ListBlock {
  kind: 'list';
  /** Its items have blank lines between them. */
  isLoose: boolean;
  /** What follows a number: a full stop or a bracket. */
  delimiter: string;
  items: { number?: number; isChecked?: boolean; blocks: Block[] }[];
}

export type Block =
  | { kind: 'paragraph'; spans: Span[] }
  | { kind: 'heading'; depth: number; spans: Span[] }
  | { kind: 'code'; text: string }
  | { kind: 'quote'; blocks: Block[] }
  | { kind: 'rule' }
  | ListBlock
  | TableBlock;

export interface MarkdownDocument {
  blocks: Block[];
  /** By their labels. */
  footnotes: Map<string, Block[]>;
  /** Where each image is, as it was typed. */
  images: Set<string>;
}

/** An editor does not wrap lines that are shorter than this, so their author meant them to end, as in an address. */
const WRAPPED_LINE = 60;
const DEEPEST_NESTING = 50;

/** A line that begins with a typed bullet, with "(a)" or "2.1 Terms", or with a label such as "Action:". */
const ITEM_START =
  /\n *(?:[•◦▪·\p{Extended_Pictographic}]|\(?\w{1,3}\) |\d+\.\d+\.? \p{Lu}|(?:\*\*[^*\n]+|\p{Lu}[\p{L} ]{0,30})(?:\*\*)?:)/u;

function isWrapped(text: string): boolean {
  const lines = text.split('\n').slice(0, -1);
  const breaksSentence = lines.some((line) => !/[.!?:;。]\W{0,3}$/.test(line));
  return breaksSentence && lines.every((line) => line.length >= WRAPPED_LINE) && !ITEM_START.test(text);
}

const nestingError = () =>
  new AfsError('invalid_request', `The Markdown is nested more than ${DEEPEST_NESTING} levels deep. Flatten it.`);

/** An item keeps the number that it was given, unless that only repeats the one before, as in "1. 1. 1.". */
function numberItems({ ordered, items }: Tokens.List): number[] {
  const typed = ordered ? items.map(({ raw }) => Number.parseInt(raw, 10)) : [];
  let number = 0;
  return typed.map((given, at) => {
    number = given === typed[at - 1] ? number + 1 : given;
    return number;
  });
}

export function readMarkdown(markdown: string, notes: Notes): MarkdownDocument {
  const footnotes = new Map<string, Block[]>();
  const images = new Set<string>();
  const readInline = (tokens: Token[] = [], joinsLines = false) => {
    const spans = readSpans(tokens, notes, joinsLines);
    for (const { image } of spans) if (image) images.add(image.href);
    return spans;
  };

  const readBlock = (any: Token, depth: number): Block | Block[] => {
    if (depth > DEEPEST_NESTING) throw nestingError();
    const readAll = (tokens: Token[] = []) => tokens.flatMap((inner) => readBlock(inner, depth + 1));
    if (any.type === 'footnote' && !footnotes.has(any.label)) {
      footnotes.set(any.label, readAll(any.tokens));
      return [];
    }
    const token = any as MarkedToken;
    switch (token.type) {
      case 'space':
      case 'def':
      case 'checkbox':
        return [];
      case 'heading':
        return { kind: 'heading', depth: token.depth, spans: readInline(token.tokens) };
      case 'paragraph':
      case 'text':
        return { kind: 'paragraph', spans: readInline(token.tokens, isWrapped(token.text)) };
      case 'code':
        // What follows the fence is shown if it is more than the name of a language.
        return { kind: 'code', text: /[^\w+#.-]/.test(token.lang ?? '') ? `${token.lang}\n${token.text}` : token.text };
      case 'blockquote':
        return { kind: 'quote', blocks: readAll(token.tokens) };
      case 'hr':
        return { kind: 'rule' };
      case 'table': {
        const rows = [token.header, ...token.rows].map((row) => row.map((cell) => readInline(cell.tokens)));
        return { kind: 'table', rows, align: token.align };
      }
      case 'list': {
        const numbers = numberItems(token);
        const items = token.items.map(({ task, checked, tokens }, at) => ({
          number: numbers[at],
          isChecked: task ? checked : undefined,
          blocks: readAll(tokens),
        }));
        return { kind: 'list', isLoose: token.loose, delimiter: /^\s*\d+\)/.test(token.raw) ? ')' : '.', items };
      }
      case 'html': {
        const spans = readInline(Lexer.lexInline(token.raw.trim()));
        const hasContent = ({ text, image }: Span) => image || text.trim() !== '';
        const shown = spans.slice(spans.findIndex(hasContent), spans.findLastIndex(hasContent) + 1);
        return shown.length > 0 ? { kind: 'paragraph', spans: shown } : [];
      }
      default:
        return { kind: 'paragraph', spans: [{ text: token.raw.trim() }] };
    }
  };

  try {
    return { blocks: lexMarkdown(markdown).flatMap((token) => readBlock(token, 0)), footnotes, images };
  } catch (error) {
    // The lexer calls itself for each level, and so runs out of stack.
    throw error instanceof RangeError ? nestingError() : error;
  }
}

/** The blocks in their order, with those inside quotes and lists. */
export const flattenBlocks = (blocks: Block[]): Block[] =>
  blocks.flatMap((block) => {
    if (block.kind === 'quote') return flattenBlocks(block.blocks);
    return block.kind === 'list' ? block.items.flatMap((item) => flattenBlocks(item.blocks)) : block;
  });
