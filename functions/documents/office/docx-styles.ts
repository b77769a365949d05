// A Word paragraph or run takes most of its properties from styles, each of which may be based on another.
import { attribute, child, isTrue, valueAt, type XmlElement } from './xml.js';

const MOST_STYLE_DEPTH = 20;

/** A property that is a switch is on unless its value says otherwise. `undefined` if it is not set. */
export const readSwitch = (property: XmlElement | undefined): boolean | undefined =>
  property && isTrue(attribute(property, 'val') ?? '1');

export class Styles {
  /** The run properties that hold where no style says otherwise. */
  readonly defaults: XmlElement | undefined;
  private readonly byId = new Map<string | undefined, XmlElement>();
  private readonly chains = new Map<XmlElement, XmlElement[]>();
  private readonly usualParagraphStyle: string | undefined;

  /** Takes the `style` and `rPrDefault` elements. */
  constructor(elements: XmlElement[]) {
    const styles = elements.filter(({ name }) => name === 'style');
    for (const style of styles) this.byId.set(attribute(style, 'styleId') ?? '', style);
    this.defaults = child(
      elements.find(({ name }) => name === 'rPrDefault'),
      'rPr',
    );
    const usual = styles.find((it) => attribute(it, 'type') === 'paragraph' && isTrue(attribute(it, 'default')));
    this.usualParagraphStyle = attribute(usual, 'styleId');
  }

  /** A style, and then those that it is based on. */
  findChain(id: string | undefined): XmlElement[] {
    const first = this.byId.get(id);
    if (!first) return [];
    const chain = this.chains.get(first) ?? [];
    if (chain.length > 0) return chain;
    let style: XmlElement | undefined = first;
    for (; style && chain.length < MOST_STYLE_DEPTH; style = this.byId.get(valueAt(style, 'basedOn')))
      chain.push(style);
    this.chains.set(first, chain);
    return chain;
  }

  findParagraphChain(paragraph: XmlElement): XmlElement[] {
    const id = valueAt(paragraph, 'pPr', 'pStyle');
    return this.findChain(this.byId.has(id) ? id : this.usualParagraphStyle);
  }
}
