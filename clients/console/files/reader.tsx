import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { IconButton } from '../ui/controls.js';
import { shown } from '../ui/format.js';
import { useLoaded } from '../ui/loading.js';
import { Await } from '../ui/states.js';
import { useWorkspace } from '../workspace.js';
import { type LineRange, TextArea, WRAPPED } from './text-area.js';

interface Part {
  text: string;
  firstLine: number;
}

/** Cuts a text into parts that a text area shows quickly. A part ends with a line, unless one line is too long. */
function splitIntoParts(text: string): Part[] {
  const parts: Part[] = [];
  let [start, firstLine] = [0, 1];
  do {
    const room = text.slice(start, start + WRAPPED.characters);
    const lines = room.split('\n', WRAPPED.lines);
    const isLast = start + room.length === text.length && lines.length < WRAPPED.lines;
    const isWhole = !isLast && lines.length > 1;
    const part = isWhole ? lines.slice(0, -1).join('\n') : room;
    parts.push({ text: part, firstLine });
    start += part.length + (isWhole ? 1 : 0);
    firstLine += lines.length - 1;
  } while (start < text.length);
  return parts;
}

/** The index of the part that has a line. Of a line that spans several, it is the first part with the sought text. */
function partWith(parts: Part[], line: number, sought: string): number {
  const pieces = parts.filter(({ firstLine }) => firstLine === line);
  const piece = pieces.find(({ text }) => text.toLowerCase().includes(sought.toLowerCase())) ?? pieces[0];
  return piece ? parts.indexOf(piece) : parts.findLastIndex(({ firstLine }) => firstLine < line);
}

interface PagerProps {
  noun: 'Page' | 'Part';
  /** From 1. */
  at: number;
  total: number;
  onTurn(to: number): void;
}

function Pager({ noun, at, total, onTurn }: PagerProps) {
  if (total < 2) return null;
  const turn = (to: number) => onTurn(Math.min(total, Math.max(1, Math.round(to) || 1)));
  return (
    <div class="row pager">
      <IconButton
        icon="left"
        label={`Previous ${noun.toLowerCase()}`}
        disabled={at <= 1}
        onClick={() => turn(at - 1)}
      />
      <label class="row tight">
        {noun}
        <input type="number" min={1} max={total} value={at} onChange={(event) => turn(+event.currentTarget.value)} />
        of {total}
      </label>
      <IconButton
        icon="right"
        label={`Next ${noun.toLowerCase()}`}
        disabled={at >= total}
        onClick={() => turn(at + 1)}
      />
    </div>
  );
}

/** Read-only text of any length, a part at a time. It opens at the part that has the marked line. */
export function Reader({ path, text, marked }: { path: string; text: string; marked?: LineRange }) {
  const parts = useMemo(() => splitIntoParts(text), [text]);
  const [turnedTo, turnTo] = useState<number>();
  useLayoutEffect(() => turnTo(undefined), [marked?.first]);
  const { text: sought } = useWorkspace().query.value;
  const opening = useMemo(() => partWith(parts, marked?.first ?? 1, marked ? sought : ''), [parts, marked?.first]);
  const at = Math.min(parts.length, turnedTo ?? opening + 1);
  const part = parts[at - 1];
  return (
    <div class="editor">
      {part && <TextArea key={at} label={`Contents of ${shown(path)}`} marked={marked} {...part} />}
      <Pager noun="Part" at={at} total={parts.length} onTurn={turnTo} />
    </div>
  );
}

/** In a PDF's text, a line such as `[page 3]` starts each page. No other document has such lines. */
export const pagesIn = (text: string): number => text.match(/^\[page \d+\]$/gm)?.length ?? 0;

function PageImage({ path, page }: { path: string; page: number }) {
  const { client } = useWorkspace();
  const loaded = useLoaded(async (signal) => {
    const { images, error } = await client.tools.call('file_access_read', { fileName: path, page }, { signal });
    if (!images?.[0]) throw new Error(error?.message ?? 'This page cannot be drawn.');
    return `data:${images[0].mediaType};base64,${images[0].data}`;
  }, []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="scroll page-image" tabIndex={0} aria-label="The page as an image">
      <Await loaded={loaded}>{(url) => <img src={url} alt={`Page ${page}`} />}</Await>
    </section>
  );
}

/** A PDF's pages as the service draws them. It opens at the page that has the marked line. */
export function Pages({ path, text, marked }: { path: string; text: string; marked?: LineRange }) {
  const [page, setPage] = useState(() => pagesIn(text.split('\n', marked?.first ?? 1).join('\n')) || 1);
  return (
    <div class="editor">
      <PageImage key={page} path={path} page={page} />
      <Pager noun="Page" at={page} total={pagesIn(text)} onTurn={setPage} />
    </div>
  );
}
