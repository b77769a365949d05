import { z } from 'zod';
import { counted } from '../../../../common/counted.js';
import { AfsError, isAfsError } from '../../../../common/errors.js';
import { LIMITS } from '../../../../common/limits.js';
import { quote } from '../../../../common/quote.js';
import type { Files } from '../../../file-api/files.js';
import { LIMIT_REACHED } from '../../../files/scans/daily-pages.js';
import type { FileView, ViewOptions } from '../../../files/views/view.js';
import { BAD_BYTE_MARK } from '../../../text/decode-as.js';
import { countLines } from '../../../text/lines.js';
import { type LinePage, pageAt, pageOfLines } from '../../../text/pages.js';
import { describeOldName, findPastVersion, parseMoment } from '../../past/moments.js';
import { imagesIn } from '../../result.js';
import { defineTool, type Tool } from '../../tool.js';

export const fileName = z.string();
export const encoding = z.string().optional().describe('Only if it is not UTF-8.');

const readSchema = z.strictObject({
  fileName: fileName.describe('Such as "notes/plan.md".'),
  offset: z.int().min(0).optional().describe('The character to start at. Default: 0.'),
  page: z.int().min(1).optional().describe('See this page of a PDF or TIFF as an image too.'),
  at: z.string().optional().describe('Read it as it was at this ISO date or time.'),
  encoding,
});

const readLinesSchema = z.strictObject({
  fileName,
  startLine: z.int().min(1).describe('The first line, counted from 1.'),
  endLine: z.int().min(1).optional().describe('The last line, which is included. Default: the end of the file.'),
  encoding,
});

export function readTools(files: Files, timeZone: string): Tool[] {
  const readView = async (path: string, options: ViewOptions): Promise<FileView> => {
    const view = await files.view(path, options);
    if (!view) throw await files.missing(path, options);
    return view;
  };

  return [
    defineTool({
      name: 'file_access_read',
      description:
        'Read a text, PDF, Office, e-mail or image file, scans too, or list a ZIP. A long text comes in parts, by offset.',
      effect: 'read',
      schema: readSchema,
      run: async ({ fileName, offset, page, at, encoding }, { signal }) => {
        const moment = at ? parseMoment(at, timeZone) : undefined;
        const past = moment && (await findPastVersion(files, fileName, moment, { signal }));
        const extent = { characters: (offset ?? 0) + LIMITS.pagedTextBytes };
        const view = await readView(past?.path ?? fileName, {
          page,
          encoding,
          extent,
          versionId: past?.versionId,
          signal,
        });
        const keepAt = moment ? ` and at "${moment.label}"` : '';
        const { pageCount } = view;
        const part = explainingUnread(view, () => takePart(view, offset));
        const rows = [
          past && `[${quote(fileName)} as it was at ${moment.phrase}.${describeOldName(fileName, past)}]`,
          (part.content || '[There is no text here.]') + marksNote(part.content, encoding),
          part.nextOffset !== undefined &&
            `[Characters ${part.offset} to ${part.nextOffset} of ${part.totalCharacters}. Read on with offset ${part.nextOffset}${keepAt}.]`,
          describeUnread(view),
          pageCount &&
            `[This is page ${page} of ${pageCount} alone. Leave page out${moment ? ', and keep at,' : ''} to get the text of them all.]`,
        ];
        const result = { ...part, ...(pageCount && { page, pageCount }), ...(past && { ...past, at: moment.label }) };
        // A query reads only the present file.
        const cutFile = part.nextOffset !== undefined && !past ? fileName : undefined;
        return { result, text: rows.filter(Boolean).join('\n'), images: imagesIn(view), cutFile };
      },
    }),
    defineTool({
      name: 'file_access_read_lines',
      description: 'Read a range of lines. Each row is the line number, a tab, and the line as it is.',
      effect: 'read',
      schema: readLinesSchema,
      run: async ({ fileName, startLine, endLine, encoding }, { signal }) => {
        const extent = { lines: Math.min(endLine ?? Number.POSITIVE_INFINITY, startLine + LIMITS.pagedTextLines) };
        const view = await readView(fileName, { encoding, extent, signal });
        const lastLine = findLastLine(view, startLine, endLine);
        const page = explainingUnread(view, () => pageOfLines(view.text, startLine, lastLine));
        const rows = [describeLines(page) + marksNote(page.content, encoding), describeUnread(view)];
        const cutFile = page.nextLine === undefined ? undefined : fileName;
        return { result: page, text: rows.filter(Boolean).join('\n'), images: imagesIn(view), cutFile };
      },
    }),
  ];
}

/** Where the text stops being final, if reading on from there would recognise more of it. */
const findEndOfFinal = ({ unread }: FileView): number | undefined => (unread?.isLimitReached ? undefined : unread?.at);

/** A part ends before a page that OCR has yet to read, so that its next offset still holds once it has. */
function takePart(view: FileView, offset?: number): ReturnType<typeof pageAt> {
  const part = pageAt(view.text, offset);
  const end = findEndOfFinal(view) ?? 0;
  if (end <= part.offset || end >= part.offset + part.content.length) return part;
  return { ...part, content: part.content.slice(0, end - part.offset), nextOffset: end };
}

/** As `takePart`, for lines. */
function findLastLine(view: FileView, startLine: number, endLine = Number.POSITIVE_INFINITY): number {
  const finalLines = countLines(view.text.slice(0, findEndOfFinal(view) ?? 0));
  return finalLines >= startLine ? Math.min(endLine, finalLines) : endLine;
}

function describeUnread({ unread }: FileView): string | undefined {
  const next = unread?.isLimitReached
    ? `${LIMIT_REACHED} A page can be read as an image.`
    : 'Each read recognises more, so the text grows.';
  return unread && `[OCR has not read ${counted(unread.pages, 'page')} of this file yet. ${next}]`;
}

/** A place past the end of the text may lie on a page that OCR has yet to read, so its refusal says that too. */
function explainingUnread<T>(view: FileView, take: () => T): T {
  try {
    return take();
  } catch (error) {
    if (!view.unread || !isAfsError(error)) throw error;
    throw new AfsError(error.code, `${error.message} ${describeUnread(view)}`);
  }
}

function marksNote(content: string, encoding: string | undefined): string {
  if (!encoding || !content.includes(BAD_BYTE_MARK)) return '';
  return `\n[${BAD_BYTE_MARK} marks bytes that are not text in ${encoding}. A file that has such bytes cannot be edited.]`;
}

function describeLines({ content, startLine, endLine, totalLines, nextLine, nextOffset }: LinePage): string {
  if (totalLines === 0) return '[The file is empty.]';
  const notes = [
    nextOffset !== undefined &&
      `Line ${endLine} is cut; file_access_read with offset ${nextOffset} gives the rest of it.`,
    nextLine !== undefined && `Lines ${startLine} to ${endLine} of ${totalLines}. Line ${nextLine} is next.`,
  ].filter(Boolean);
  return notes.length === 0 ? content : `${content}${content.endsWith('\n') ? '' : '\n'}[${notes.join(' ')}]`;
}
