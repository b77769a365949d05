// What the readers of a Word document's parts share, and what they give.

import type { Formats } from './docx-formats.js';
import type { Notes } from './docx-notes.js';
import type { Outline } from './docx-outline.js';
import type { Status } from './docx-pieces.js';
import type { TableRow } from './merged-cells.js';
import type { Relationships } from './package.js';
import type { XmlElement } from './xml.js';

/** Text, a table, or the part that holds a chart or SmartArt. */
export type Block = string | { rows: TableRow[] } | { graphic: string; status: Status };

export interface Comment {
  kind: string;
  text: string;
  author?: string;
}

export interface CommentReference {
  id: string | undefined;
  /** The words that the comment is on, in quotation marks, if they are only a part of their paragraph. */
  quote?: string;
}

/** What is known only when the whole document has been read. */
export interface Findings {
  /** The `sectPr` element at the end of each section. */
  sections: XmlElement[];
  hasWhiteText?: boolean;
  /** Whether the page has a colour, or a picture or a shape lies behind the text anywhere. */
  hasBackdrop?: boolean;
}

export interface Context {
  formats: Formats;
  notes: Notes;
  /** By their ids. */
  comments: Map<string | undefined, Comment>;
  /** Those of the part that is being read. */
  related: Relationships;
  hidesWhiteText: boolean;
  findings: Findings;
  readOutline(paragraph: XmlElement): Outline;
  count(text: string): void;
}

/** What a paragraph or a table refers to. It is written after it, so that no sentence is interrupted. */
export interface Attachments {
  /** Each has the status of the run that it is in. */
  lines: { text: string; status: Status }[];
  comments: CommentReference[];
  textBoxes: { element: XmlElement; status: Status }[];
  graphics: { graphic: string; status: Status }[];
}

export const createAttachments = (): Attachments => ({ lines: [], comments: [], textBoxes: [], graphics: [] });
