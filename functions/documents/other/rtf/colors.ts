// The colours of an RTF file. White text cannot be seen unless one lies behind it.

/** A shape that text runs over, an old drawing, or a colour that macOS names and that changes with its dark mode. */
const BACKDROP = /\\(?:shpfblwtxt1|shpwr[35]|do\b|cname textColor)/;

export class Colors {
  /** Some cell has a colour. A row may describe its cells after their text, so this holds for every table. */
  readonly hasShadedCells: boolean;
  private readonly entries: string[];

  constructor(private readonly source: string) {
    this.entries = /\\colortbl([^}]*)/.exec(source)?.[1]?.replace(/\s/g, '').split(';') ?? [];
    const shadings = [...new Set(source.match(/\\(?:cl|tr|tscell)(?:cbpat|shdng|pct)[a-z]*\d+/g))];
    this.hasShadedCells = shadings.some((it) => this.isShading(it, Number(it.replace(/\D/g, ''))));
  }

  isWhite(color = -1): boolean {
    return this.entries[color]?.includes('\\red255\\green255\\blue255') === true;
  }

  /** Takes a word whose value is the colour behind text, or the strength of a pattern there. */
  isShading(word: string, value = 0): boolean {
    return /shdng|shading|pct/.test(word) ? value > 0 : Boolean(this.entries[value]) && !this.isWhite(value);
  }

  /** Whether the pages have a colour, or something lies behind their text. */
  hasBackdrop(): boolean {
    const start = this.source.indexOf('\\background');
    const background = start < 0 ? '' : this.source.slice(start, start + 2000);
    return BACKDROP.test(this.source) || /fill(?:Color\}\s*\{\\sv (?!16777215)|Type\}\s*\{\\sv [1-9])/.test(background);
  }
}
