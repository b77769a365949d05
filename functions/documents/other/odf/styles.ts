import { attribute, descendants, type Handlers, type XmlElement } from '../../office/xml.js';
import { isSymbolFont } from '../../symbol-fonts.js';
import type { Look } from '../cues.js';

export interface TextLook extends Look {
  /** The name of a font that draws signs in the places of letters. */
  symbols?: string;
  hasWhiteInk?: boolean;
  /** It is sure that no element around the text has a colour. */
  isOnPaper?: boolean;
}

/** The attributes of a style and of its properties, such as `text-properties display`, without their prefixes. */
type Properties = Record<string, string | undefined>;

const MOST_BASE_STYLES = 20;
const SEEN_ANYWAY = ['use-window-font-color', 'text-outline', 'text-shadow'];

export const isWhite = (color = ''): boolean => color.toLowerCase() === '#ffffff';

function isBackground(style: Properties, key: string): boolean {
  const value = style[key];
  if (key.endsWith(' background-color')) return value !== 'transparent' && !isWhite(value);
  if (key.endsWith(' fill')) return value !== 'none' && !(value === 'solid' && isWhite(style[`${key}-color`]));
  return key === 'background-image href';
}

export class Styles {
  private readonly own = new Map<string, Properties>();
  private readonly resolved = new Map<string, Properties>();
  private readonly backgrounds = new WeakMap<Properties, boolean>();
  private readonly fonts = new Map<string | undefined, string | undefined>();
  /** For `OfficePackage.read`. A later style replaces an earlier one of its name. */
  readonly handlers: Handlers = {
    style: (it) => this.add(it),
    'page-layout': (it) => this.add(it, 'page-layout'),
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
    const color = style['text-properties color'];
    if (color) look.hasWhiteInk = isWhite(color);
    // An automatic colour, an outline and a shadow can all be seen.
    if (SEEN_ANYWAY.some((key) => /^(?!false|none)./.test(style[`text-properties ${key}`] ?? '')))
      look.hasWhiteInk = false;
    look.isOnPaper &&= !this.hasBackground(family, name);
    look.isWhite = look.hasWhiteInk && look.isOnPaper;
    return look;
  }

  /** Whether a style puts anything but white behind what it applies to. */
  hasBackground(family: string, name: string | undefined): boolean {
    const style = this.find(family, name);
    const isColored = this.backgrounds.get(style) ?? Object.keys(style).some((key) => isBackground(style, key));
    this.backgrounds.set(style, isColored);
    return isColored;
  }

  private add(style: XmlElement, family = attribute(style, 'family')): void {
    const properties: Properties = {};
    for (const { name, attributes } of [
      style,
      ...style.children,
      ...descendants(style, 'background-image', 'header-footer-properties'),
    ]) {
      for (const [key, value] of Object.entries(attributes))
        properties[`${name} ${key.slice(key.indexOf(':') + 1)}`] = value;
    }
    this.own.set(`${family} ${attribute(style, 'name')}`, properties);
    this.resolved.clear();
  }
}
