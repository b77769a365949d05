// Word numbers footnotes and endnotes by the order of their references. Their ids say nothing about that.
import { readSymbol } from './docx-fields.js';
import { isDeleted, type Status } from './docx-pieces.js';
import { writeNumeral } from './numerals.js';
import { attribute, descendants, isTrue, valueAt, type XmlElement } from './xml.js';

export interface Note {
  /** Such as `[^2]`. No two notes of a document have the same. */
  label: string;
  /** That of its reference, with which a note is hidden or deleted. */
  status: Status;
}

const KINDS = ['footnote', 'endnote'] as const;
type Kind = (typeof KINDS)[number];

export class Notes {
  private readonly byKey = new Map<string, Note>();
  private readonly counts = { footnote: 0, endnote: 0 };
  private readonly uses = new Map<string, number>();
  private section = 0;

  /** Takes the `sectPr` element of each section, which says how its notes are numbered. */
  constructor(private readonly sections: XmlElement[]) {}

  /** The note that an element is, or refers to. `ownMark` is a sign that the author typed in place of a number. */
  find(element: XmlElement, status: Status = {}, ownMark?: string): Note {
    const kind = element.name.startsWith('end') ? 'endnote' : 'footnote';
    const key = `${kind} ${attribute(element, 'id')}`;
    const known = this.byKey.get(key);
    if (known) return known;
    const mark = ownMark || (isDeleted(status) ? 'deleted' : this.count(kind));
    const uses = (this.uses.get(mark) ?? 0) + 1;
    this.uses.set(mark, uses);
    const note = { label: uses > 1 ? `[^${mark}-${uses}]` : `[^${mark}]`, status };
    // A note that is being moved has a reference in both places, and the new one counts.
    if (!(status.isMoved && isDeleted(status))) this.byKey.set(key, note);
    return note;
  }

  /** Moves on to the next section, which may start the numbers again. */
  endSection(): void {
    this.section++;
    for (const kind of KINDS) {
      if (this.readSetting(kind, 'numRestart') === 'eachSect') this.counts[kind] = 0;
    }
  }

  /** Whether these sections would number the notes that were met in another way than the usual one. */
  dependOn(sections: XmlElement[]): boolean {
    const usual = { footnote: /^(decimal|continuous|eachPage|1)$/, endnote: /^(lowerRoman|continuous|1)$/ };
    const isUnusual = (kind: Kind, section: XmlElement) =>
      ['numFmt', 'numStart', 'numRestart'].some(
        (name) => !usual[kind].test(valueAt(section, `${kind}Pr`, name) ?? '1'),
      );
    return KINDS.some((kind) => this.counts[kind] > 0 && sections.some((section) => isUnusual(kind, section)));
  }

  private count(kind: Kind): string {
    const number = Number(this.readSetting(kind, 'numStart') ?? 1) + this.counts[kind]++;
    return writeNumeral(number, this.readSetting(kind, 'numFmt') ?? (kind === 'endnote' ? 'lowerRoman' : 'decimal'));
  }

  private readSetting(kind: string, name: string): string | undefined {
    return valueAt(this.sections[this.section], `${kind}Pr`, name);
  }
}

/** The sign that an author typed after a reference, in place of a number. */
export function readOwnMark(reference: XmlElement): string | undefined {
  if (!isTrue(attribute(reference, 'customMarkFollows'))) return undefined;
  const [mark] = descendants(reference.parent, 't', 'delText', 'sym');
  return (mark?.name === 'sym' ? readSymbol(mark) : mark?.text)?.trim();
}
