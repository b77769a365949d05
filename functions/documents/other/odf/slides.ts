import { type Box, type Layer, listClearShapes, putInReadingOrder, type Span } from '../../office/shape-order.js';
import { attribute, child, type Handlers, isTrue, type XmlElement } from '../../office/xml.js';
import type { BlockCopier } from './blocks.js';
import { gatherText, SHAPES } from './inline.js';
import type { Styles } from './styles.js';

const MILLIMETRES: Record<string, number> = { mm: 1, cm: 10, in: 25.4, pt: 25.4 / 72, pc: 25.4 / 6 };

function readBox(shape: XmlElement): Box | undefined {
  const read = (name: string) => {
    const length = attribute(shape, name) ?? '';
    return Number.parseFloat(length) * (MILLIMETRES[length.slice(-2)] ?? Number.NaN);
  };
  const [x, y]: [Span, Span] = [
    [read('x'), read('x') + read('width')],
    [read('y'), read('y') + read('height')],
  ];
  return Number.isNaN(x[1] + y[1]) ? undefined : { x, y };
}

/** The kind of placeholder that a shape is, such as `title`. */
const readClass = (shape: XmlElement) => attribute(shape, 'class');

/** In reading order. The shapes of a group stay together. */
function listShapes(group: XmlElement): XmlElement[] {
  const members = group.children
    .flatMap((it) => (it.name === 'a' ? it.children : it))
    .filter(
      (it) => SHAPES.includes(it.name) && readClass(it) !== 'page-number' && !isTrue(attribute(it, 'placeholder')),
    )
    .map((element) => ({ element, box: readBox(element) }));
  const describe = ({ element }: { element: XmlElement }) => ({
    text: gatherText(element),
    isTitle: readClass(element) === 'title',
  });
  return putInReadingOrder(members, describe).flatMap(({ element }) =>
    element.name === 'g' && attribute(element, 'display') !== 'none' ? listShapes(element) : element,
  );
}

export class SlideCopier {
  private count = 0;
  /** What shows on many slides, by the name of its master or of its declaration. It is given with the first of them. */
  private readonly fixed = new Map<string, string>();
  /** What each master puts behind a slide's text, by its name. */
  private readonly masters = new Map<string | undefined, { isWhite: boolean; artwork: Layer[] }>();
  readonly handlers: Handlers = {
    'footer-decl': (it) => this.addFixed('footer', it, this.blocks.writeLine({ text: gatherText(it) })),
    page: (it) => this.add(this.copySlide(it)),
  };

  constructor(
    private readonly styles: Styles,
    private readonly blocks: BlockCopier,
    private readonly add: (xml: string) => void,
  ) {}

  /** A placeholder's text on a master is only a prompt, except in the footer. */
  readMaster(master: XmlElement): void {
    const isWhite = !this.styles.hasBackground('drawing-page', attribute(master, 'style-name'));
    this.masters.set(attribute(master, 'name'), {
      isWhite,
      artwork: listShapes(master).map((it) => this.describeLayer(it)),
    });
    const shapes = listShapes(master).filter((it) => gatherText(it).trim());
    const copy = (kind?: string) => shapes.flatMap((it) => (readClass(it) === kind ? this.copyShape(it) : [])).join('');
    this.addFixed('master', master, copy());
    this.addFixed('master footer', master, copy('footer'));
  }

  private describeLayer(shape: XmlElement): Layer {
    const family = shape.attributes['presentation:style-name'] ? 'presentation' : 'graphic';
    const fill = this.styles.find(family, attribute(shape, 'style-name'))['graphic-properties fill'];
    const holdsOnlyText = shape.name === 'frame' ? child(shape, 'text-box') !== undefined : shape.name !== 'g';
    return { box: readBox(shape), isTransparent: holdsOnlyText && fill === 'none' };
  }

  private noteShapesOnPaper(slide: XmlElement, shapes: XmlElement[]): void {
    const master = this.masters.get(attribute(slide, 'master-page-name'));
    if (!master?.isWhite || this.styles.hasBackground('drawing-page', attribute(slide, 'style-name'))) return;
    const layers = shapes.map((element) => ({ element, ...this.describeLayer(element) }));
    for (const { element } of listClearShapes(layers, master.artwork)) this.blocks.shapesOnPaper.add(element);
  }

  private addFixed(kind: string, element: XmlElement, xml: string): void {
    this.fixed.set(`${kind} ${attribute(element, 'name')}`, xml);
  }

  private takeFixed(kind: string, name: string | undefined): string {
    const xml = this.fixed.get(`${kind} ${name}`) ?? '';
    this.fixed.delete(`${kind} ${name}`);
    return xml;
  }

  private copySlide(slide: XmlElement): string {
    const { blocks } = this;
    const style = this.styles.find('drawing-page', attribute(slide, 'style-name'));
    const isOff = (name: string) => style[`drawing-page-properties ${name}`] === 'false';
    const notes = child(slide, 'notes');
    const shapes = listShapes(slide);
    this.noteShapesOnPaper(slide, shapes);
    return [
      blocks.writeLine({ role: 'mark', text: `slide ${++this.count}` }),
      style['drawing-page-properties visibility'] === 'hidden'
        ? blocks.writeLine({ text: '(This slide is hidden.)' })
        : '',
      ...shapes.map((it) => this.copyShape(it)),
      isOff('display-footer') ? '' : this.takeFixed('footer', attribute(slide, 'use-footer-name')),
      isOff('display-footer') ? '' : this.takeFixed('master footer', attribute(slide, 'master-page-name')),
      isOff('background-objects-visible') ? '' : this.takeFixed('master', attribute(slide, 'master-page-name')),
      ...(notes ? listShapes(notes) : []).map((it) =>
        blocks.writeParagraph((pieces) => blocks.inline.readFlat(it, { aside: { kind: 'Notes' } }, pieces)),
      ),
      ...slide.children.filter(({ name }) => name === 'annotation').map((it) => blocks.copy(it, {})),
    ].join('');
  }

  private copyShape(shape: XmlElement): string {
    const { blocks } = this;
    if (readClass(shape) !== 'title') return blocks.copy(shape, {});
    const look = { isHidden: attribute(shape, 'display') === 'none', isOnPaper: blocks.shapesOnPaper.has(shape) };
    return blocks.writeParagraph((pieces) => blocks.inline.readFlat(shape, look, pieces), '1');
  }
}
