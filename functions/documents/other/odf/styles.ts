import { attribute, type Handlers, type XmlElement } from '../../office/xml.js';
import { isSymbolFont } from '../../symbol-fonts.js';
import type { Look } from '../cues.js';

/** `symbols` is the name of a font that draws signs in the places of letters. */
export type TextLook = Look & { symbols?: string };

/** The attributes of a style and of its properties, such as `text-properties display`, without their prefixes. */
type Properties = Record<string, string | undefined>;

const MOST_BASE_STYLES = 20;

export class Styles {
  private readonly own = new Map<string, Properties>();
  private readonly resolved = new Map<string, Properties>();
  private readonly fonts = new Map<string | undefined, string | undefined>();
  /** For `OfficePackage.read`. A later style replaces an earlier one of its name. */
  readonly handlers: Handlers = {
    style: (it) => this.add(it),
    'font-face': (it) => this.fonts.set(attribute(it, 'name'), attribute(it, 'font-family')?.replaceAll("'", '')),
  };

  /** With what the style inherits. */
  find(family: string, name: string | undefined, depth = 0): Properties {
    const key = `${family} ${name}`;
    const known = this.resolved.get(key);
    if (known) return known;
    const own = this.own.get(key);
    const base = own && depth < MOST_BASE_STYLES ? this.find(family, own['style parent-style-name'], depth + 1) : {};
    const properties = { ...base, ...own };
    this.resolved.set(key, properties);
    return properties;
  }

  /** The look inside an element with this style. */
  apply(outer: TextLook, family: string, name: string | undefined): TextLook {
    if (name === undefined) return outer;
    const style = this.find(family, name);
    const look = { ...outer };
    const [line, position] = [style['text-properties text-line-through-style'], style['text-properties text-position']];
    const font = this.fonts.get(style['text-properties font-name']) ?? style['text-properties font-family'];
    if (line) look.isStruck = line !== 'none';
    if (position) look.shift = /^(sub|-)/.test(position) ? 'lowered' : /^0*%/.test(position) ? undefined : 'raised';
    if (font) look.symbols = isSymbolFont(font) ? font : undefined;
    if (style['text-properties display'] === 'none') look.isHidden = true;
    return look;
  }

  private add(style: XmlElement): void {
    const properties: Properties = {};
    for (const { name, attributes } of [style, ...style.children]) {
      for (const [key, value] of Object.entries(attributes))
        properties[`${name} ${key.slice(key.indexOf(':') + 1)}`] = value;
    }
    this.own.set(`${properties['style family']} ${properties['style name']}`, properties);
    this.resolved.clear();
  }
}
