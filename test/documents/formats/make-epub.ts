import { zipOf } from '../make-office.js';

/** Each chapter is the HTML of its body. `files` are more files for the ZIP, by their paths. */
export function makeEpub(chapters: string[], css = '', files: Record<string, string> = {}): Buffer {
  const ids = [...chapters.keys()];
  // The list of files is in another order than the book.
  const items = ids
    .toReversed()
    .map((id) => `<item id="c${id}" href="text/part%20${id}.xhtml" media-type="application/xhtml+xml"/>`);
  const spine = ids.map((id) => `<itemref idref="c${id}"/>`);
  const head = '<?xml version="1.0"?><html><head><title>Unseen</title><link rel="stylesheet" href="../a.css"/></head>';
  return zipOf(
    {
      mimetype: 'application/epub+zip',
      'META-INF/container.xml': '<container><rootfiles><rootfile full-path="book/a.opf"/></rootfiles></container>',
      'book/a.opf': `<package><manifest>${items.join('')}<item id="s" href="a.css" media-type="text/css"/></manifest><spine>${spine.join('')}</spine></package>`,
      'book/a.css': css,
      ...Object.fromEntries(
        chapters.map((body, id) => [`book/text/part ${id}.xhtml`, `${head}<body>${body}</body></html>`]),
      ),
      ...files,
    },
    0,
  );
}
