// The tracked changes of an OpenDocument spreadsheet. They hold only the old values, since the cells have the new ones.
import { ChangeLog, describeLineChange, quoteValue } from '../../office/change-log.js';
import { attribute, child, descendants, type Handlers, type XmlElement } from '../../office/xml.js';
import { formatAddress, LAST_COLUMN } from '../../sheets/addresses.js';
import { gatherText } from './inline.js';

const OLD_CELL = 'change-track-table-cell';

/** A range has `start-row` where one cell has `row`. */
const readIndex = (place: XmlElement | undefined, name: string): number =>
  Number(attribute(place, name) ?? attribute(place, `start-${name}`)) || 0;

const nameCell = (row: number, column: number) => formatAddress(row + 1, Math.min(column + 1, LAST_COLUMN));
const nameStart = (place: XmlElement | undefined) => nameCell(readIndex(place, 'row'), readIndex(place, 'column'));

function quoteCell(cell: XmlElement | undefined): string {
  const stored = ['value', 'date-value', 'time-value', 'boolean-value'].map((name) => attribute(cell, name));
  return quoteValue(descendants(cell, 'p').map(gatherText).join(' ') || (stored.find(Boolean) ?? ''));
}

/** The changes that nobody has reviewed, by the place of their sheet, from 0. Their addresses follow any later move. */
export class OdsChanges extends ChangeLog<number> {
  readonly handlers: Handlers = {
    'cell-content-change': (it) => {
      const [place, before] = [child(it, 'cell-address'), quoteCell(child(it, 'previous', OLD_CELL))];
      this.addPending(it, place, before ? `replaces ${before}` : 'fills the empty cell', nameStart(place));
    },
    insertion: (it) => this.addLineChange(it),
    deletion: (it) => this.addLineChange(it),
    movement: (it) => {
      const [source, target] = [child(it, 'source-range-address'), child(it, 'target-range-address')];
      this.addPending(it, target, `moves the cells from ${nameStart(source)} to ${nameStart(target)}`);
    },
  };

  private addLineChange(change: XmlElement): void {
    const [type, position] = [attribute(change, 'type'), readIndex(change, 'position')];
    if (type !== 'row' && type !== 'column') return;
    const lost = descendants(change, OLD_CELL).map(quoteCell);
    const words = describeLineChange(change.name === 'insertion', type === 'row', nameCell(position, position), lost);
    this.addPending(change, change, words);
  }

  private addPending(change: XmlElement, place: XmlElement | undefined, words: string, cell?: string): void {
    if ((attribute(change, 'acceptance-state') ?? 'pending') !== 'pending') return;
    this.add(readIndex(place, 'table'), { words, cell, author: gatherText(child(change, 'change-info', 'creator')) });
  }
}
