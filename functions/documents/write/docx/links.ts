import { BuilderElement, type IContext, type XmlComponent } from 'docx';
import { type Block, flattenBlocks } from '../markdown/blocks.js';
import { joinSpans } from '../markdown/spans.js';
import type { DocxContext } from './context.js';

const SAFE_SCHEMES = /^(https?|mailto|tel):$/;
const LINK_RELATIONSHIP = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships/hyperlink';
/** Office calls a file damaged if an address or a tip is longer. */
const LONGEST = { url: 2079, tip: 255 };

/** Where a link leads: out of the document, or to a heading in it. */
type Destination = { url: string; anchor?: undefined } | { url?: undefined; anchor: string };

/** Gives each heading a bookmark, and the fragment by which GitHub would link to it. */
export function nameHeadings(blocks: Block[]): Pick<DocxContext, 'anchors' | 'bookmarks'> {
  const [anchors, bookmarks] = [new Map<string, string>(), new Map<Block, string>()];
  const repeats = new Map<string, number>();
  for (const block of flattenBlocks(blocks)) {
    if (block.kind !== 'heading') continue;
    const words = joinSpans(block.spans).toLowerCase();
    const fragment = words.replace(/[^\p{L}\p{M}\p{N}_ -]/gu, '').replaceAll(' ', '-');
    const count = repeats.get(fragment) ?? 0;
    const bookmark = `_Heading${bookmarks.size + 1}`;
    repeats.set(fragment, count + 1);
    anchors.set(new URL(`a:#${fragment}${count > 0 ? `-${count}` : ''}`).hash, bookmark);
    bookmarks.set(block, bookmark);
  }
  return { anchors, bookmarks };
}

/** Gives nothing for an address that could run a program or open a local file, or that leads nowhere. */
export function findDestination(href: string, { anchors }: DocxContext): Destination | undefined {
  if (href.startsWith('#')) {
    const anchor = anchors.get(new URL(`a:${href.toLowerCase()}`).hash);
    return anchor ? { anchor } : undefined;
  }
  if (!URL.canParse(href)) return undefined;
  const { protocol, href: parsed } = new URL(href);
  // Word wants a URI in the strict sense, and a browser's URL lets these signs through.
  const url = parsed.replace(/[ "<>\\^`{|}]|%(?![\da-f]{2})/gi, encodeURIComponent);
  return SAFE_SCHEMES.test(protocol) && url.length <= LONGEST.url ? { url } : undefined;
}

/** Unlike the library's own link, this has a tip, and an id that is the same in every run. */
export class Link extends BuilderElement<Record<string, string>> {
  constructor(
    private readonly destination: Destination,
    private readonly id: string,
    tip: string | undefined,
    children: XmlComponent[],
  ) {
    const { url, anchor = '' } = destination;
    const attributes = {
      target: url ? { key: 'r:id', value: `rId${id}` } : { key: 'w:anchor', value: anchor },
      ...(tip && { tip: { key: 'w:tooltip', value: tip.slice(0, LONGEST.tip).toWellFormed() } }),
    };
    super({ name: 'w:hyperlink', attributes, children });
  }

  override prepForXml(context: IContext) {
    const { url } = this.destination;
    if (url) context.viewWrapper.Relationships.addRelationship(this.id, LINK_RELATIONSHIP, url, 'External');
    return super.prepForXml(context);
  }
}
