import type { ShownImage } from '../../image.js';
import type { Block } from '../markdown/blocks.js';
import type { Notes } from '../notes.js';
import type { Numberings } from './numbering.js';

/** What the parts of one Word document share while it is written. */
export interface DocxContext {
  notes: Notes;
  /** The stored images, by the address that the Markdown gives. */
  images: Map<string, ShownImage>;
  /** The name of each heading's bookmark, by the fragment that links to it. */
  anchors: Map<string, string>;
  bookmarks: Map<Block, string>;
  numberings: Numberings;
  /** Gives the number of a new footnote, if the label has a text. */
  addFootnote(label: string): number | undefined;
  /** Counts up. The library's own ids are random or repeat themselves. */
  nextId(): number;
}
