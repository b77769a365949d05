import { useEffect, useMemo, useState } from 'preact/hooks';
import { baseName } from '../../../common/paths.js';
import { shown } from '../ui/format.js';
import { MARKDOWN_CHARACTERS, Markdown } from '../ui/markdown.js';
import { Empty } from '../ui/states.js';

function Picture({ url, name }: { url: string; name: string }) {
  const [broken, setBroken] = useState<string>();
  if (broken === url) return <Empty icon="alert" title="This image cannot be shown" />;
  return (
    <div class="picture">
      <img src={url} alt={shown(name)} onError={() => setBroken(url)} />
    </div>
  );
}

export function Bitmap({ blob, path }: { blob: Blob; path: string }) {
  const url = useMemo(() => URL.createObjectURL(blob), [blob]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return <Picture url={url} name={baseName(path)} />;
}

export const hasPreview = (path: string, text: string): boolean =>
  /\.(md|markdown|svg)$/i.test(path) && text.length <= MARKDOWN_CHARACTERS;

export function Preview({ path, text }: { path: string; text: string }) {
  // An image runs no script. A data URL has no origin either, should someone open it in a tab.
  if (/\.svg$/i.test(path))
    return <Picture url={`data:image/svg+xml,${encodeURIComponent(text.toWellFormed())}`} name={baseName(path)} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="scroll document" tabIndex={0} aria-label="Preview">
      <Markdown text={text} />
    </section>
  );
}
