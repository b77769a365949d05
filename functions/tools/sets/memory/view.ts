import type { CallOptions } from '../../../../common/deadline.js';
import { formatBytes } from '../../../../common/limits.js';
import type { Files } from '../../../file-api/files.js';
import { pageAt, pageOfLines } from '../../../text/pages.js';
import { listRows } from '../../listing-text.js';
import { imagesIn } from '../../result.js';
import type { ToolOutput } from '../../tool.js';
import { MEMORY_ROOT, shown } from './memory-paths.js';

interface View {
  path: string;
  /** The first and last line; -1 is the end. */
  range?: number[];
  offset?: number;
}

const LISTED_DEPTH = 2;

/** A file's numbered lines, an image, or two levels of a directory. */
export async function view(files: Files, request: View, options: CallOptions): Promise<Omit<ToolOutput, 'result'>> {
  const { path, range = [] } = request;
  const isFile = path !== MEMORY_ROOT && files.policy.allows('read', path);
  const file = isFile ? await files.view(path, options) : null;
  if (!file) return { text: await listDirectory(files, path, range, options) };
  const text = file.image ? file.text : describeText(file.text, request);
  return { text, images: imagesIn(file), cutFile: text.length < file.text.length ? path : undefined };
}

function describeText(text: string, { path, range = [], offset }: View): string {
  if (offset !== undefined) {
    const { content, nextOffset, totalCharacters } = pageAt(text, offset);
    if (nextOffset === undefined) return content;
    return `${content}\n[It has ${totalCharacters} characters. View on with offset ${nextOffset}.]`;
  }
  const [first = 1, last = -1] = range;
  const page = pageOfLines(text, Math.max(1, first), last === -1 ? undefined : last);
  if (page.totalLines === 0) return `${shown(path)} is empty.`;
  const cut =
    page.nextOffset === undefined ? '' : ` Line ${page.endLine} is cut; view on with offset ${page.nextOffset}.`;
  const next = page.nextLine === undefined ? '' : ` Line ${page.nextLine} is next.`;
  return `${shown(path)}, lines ${page.startLine} to ${page.endLine} of ${page.totalLines}.${cut}${next}\n${page.content}`;
}

async function listDirectory(
  files: Files,
  directory: string,
  [first = 1, last = -1]: number[],
  { signal }: CallOptions,
): Promise<string> {
  const depth = directory.split('/').length + LISTED_DEPTH;
  const rows = new Set<string>();
  for await (const { path, type, size } of files.entries({ directory, recursive: true, signal })) {
    const segments = path.split('/');
    const isListedFile = type === 'file' && segments.length <= depth;
    rows.add(isListedFile ? `/${path}\t${formatBytes(size)}` : `/${segments.slice(0, depth).join('/')}/`);
  }
  if (rows.size > 0) {
    const rest = (count: number) => `Go on with view_range [${count + 1}, -1], or view a directory inside it.`;
    const page = {
      noun: 'rows',
      offset: Math.max(0, first - 1),
      end: last < Math.max(1, first) ? undefined : last,
      rest,
    };
    return `${shown(directory)} holds:\n${listRows([...rows], page)}`;
  }
  if (directory === MEMORY_ROOT || (await files.directoryExists(directory, { signal })))
    return `${shown(directory)} is empty.`;
  files.policy.require('read', directory);
  throw await files.missing(directory, { signal });
}
