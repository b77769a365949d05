// Reads a Word table a row at a time, so that no long table is held as XML.
import { oneLine } from '../markdown.js';
import { nameColors } from './color-cells.js';
import { type Context, createAttachments } from './docx-context.js';
import { placeCells, readColumnWidths } from './docx-grid.js';
import { readFlat } from './docx-paragraphs.js';
import { applyChanges, joinShown, type Status } from './docx-pieces.js';
import { readCellColors } from './docx-shading.js';
import { readSwitch } from './docx-styles.js';
import { repeatText } from './merged-cells.js';
import { type RemarkedCell, RemarkedRows } from './remarked-rows.js';
import { child, type XmlElement } from './xml.js';

type ReadCell = RemarkedCell & { element: XmlElement };

export class TableReader extends RemarkedRows {
  readonly attached = createAttachments();
  private readonly widths: number[];
  /** The text of each cell that is being merged over rows, by its column. */
  private readonly merged = new Map<number, string>();

  constructor(
    readonly element: XmlElement | undefined,
    private readonly context: Context,
  ) {
    super(context.count);
    this.widths = readColumnWidths(element);
  }

  readRow(row: XmlElement, outer: Status): void {
    const status = applyChanges(outer, child(row, 'trPr'));
    const cells = this.readCells(row, status);
    nameColors(cells, ({ element }) => readCellColors(element));
    this.addRow(cells, status, readSwitch(child(row, 'trPr', 'tblHeader')));
  }

  private readCells(row: XmlElement, status: Status): ReadCell[] {
    return placeCells(row, this.widths).map(({ element, start, end, merge }) => {
      const above = merge === 'continues' ? this.merged.get(start) : undefined;
      const own = applyChanges(status, child(element, 'tcPr'));
      // Word does not draw what the lower part of a merged cell holds.
      const pieces = readFlat(
        element,
        above === undefined ? own : { ...own, isHidden: true },
        this.context,
        this.attached,
      );
      const comments = this.attached.comments.splice(0).flatMap(({ id, quote }) => {
        const comment = this.context.comments.get(id);
        return comment ? { ...comment, quote } : [];
      });
      if (above !== undefined) {
        const isCopy = oneLine(pieces.map(({ text }) => text).join('')) === above;
        return { element, text: above, start, end, continues: true, pieces: isCopy ? [] : pieces, comments };
      }
      const text = oneLine(joinShown(pieces).trimEnd());
      if (merge && text) this.merged.set(start, repeatText(text));
      else this.merged.delete(start);
      return { element, text, start, end, pieces, comments };
    });
  }
}
