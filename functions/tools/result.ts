import type { ToolAnswer, ToolImage } from '../../common/contract/tools.js';
import { AfsError, type FailedTool } from '../../common/errors.js';
import { formatBytes, LIMITS } from '../../common/limits.js';
import type { FileView, ImageSource } from '../files/views/view.js';
import { fitBytes } from '../text/pages.js';

/** An image for the model. With its `source`, a later turn can read it again, so a session need not store it. */
export type SourcedImage = ToolImage & { source?: ImageSource };

/** One piece of what a tool shows the model. */
export type Part = { type: 'text'; text: string } | ({ type: 'image' } & SourcedImage);

/**
 * How a tool call ended. Its parts are rendered in one place for each reader: `toAnswer` below for HTTP and the
 * library, `mcp-server.ts` for MCP, and each adapter in `agent/models/` for its API.
 */
export interface ToolOutcome extends Omit<ToolAnswer, 'text'> {
  parts: Part[];
}

/** Tools, HTTP answers and stored sessions hold their content in plain fields. This turns those fields into parts. */
export const toParts = ({ text, images = [] }: { text: string; images?: SourcedImage[] }): Part[] => [
  { type: 'text', text },
  ...images.map((image) => ({ type: 'image' as const, ...image })),
];

export const imagesOf = (parts: Part[]): SourcedImage[] => parts.filter((part) => part.type === 'image');

/** The `images` of a tool's output, given what it saw of a file. */
export function imagesIn({ image }: Pick<FileView, 'image'>): SourcedImage[] {
  if (!image) return [];
  return [{ mediaType: image.mediaType, data: Buffer.from(image.bytes).toString('base64'), source: image.source }];
}

export const textOf = (parts: Part[]): string =>
  parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');

export function toAnswer({ ok, result, parts, error }: ToolOutcome): ToolAnswer {
  const images = imagesOf(parts).map(({ mediaType, data }) => ({ mediaType, data }));
  return { ok, result, text: textOf(parts), ...(images.length > 0 && { images }), ...(error && { error }) };
}

/** The error in the words that are meant for a model. */
export function wordedForModel(
  error: AfsError,
  tool: FailedTool = { name: 'this tool', takes: () => false },
): AfsError {
  return error.forModel ? new AfsError(error.code, error.forModel(tool), { cause: error }) : error;
}

export function failedOutcome(error: AfsError, result: unknown = null): ToolOutcome {
  const { code, message } = wordedForModel(error);
  const text = withinLimit(`Error (${code}): ${message}`);
  return { ok: false, result, parts: toParts({ text }), error: { code, message } };
}

export const isOverLimit = (text: string): boolean => Buffer.byteLength(text) > LIMITS.toolTextBytes;

/** Cuts text to the limit for a tool that cannot page, and says how to get the rest. */
export function withinLimit(text: string, advice = 'Ask for less at a time.'): string {
  if (!isOverLimit(text)) return text;
  const shown = fitBytes(text, LIMITS.toolTextBytes - 2048);
  const limit = formatBytes(LIMITS.toolTextBytes);
  return `${shown}\n[Cut at the limit of ${limit}: this is ${shown.length} of ${text.length} characters. ${advice}]`;
}
