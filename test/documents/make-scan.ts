// Scans are made by drawing a PDF's page, so no font or program is needed but those that the service has.
import { deflateSync } from 'node:zlib';
import {
  DistortMethod,
  ImageMagick,
  MagickFormat,
  MagickImage,
  MagickImageCollection,
  MagickReadSettings,
  VirtualPixelMethod,
} from '@imagemagick/magick-wasm';
// Starts ImageMagick.
import '../../functions/documents/image-decoder.js';
import { type GreyImage, levelImage } from '../../functions/documents/ocr/grey-image.js';
import { drawOnBitmap, WHITE } from '../../functions/documents/pdf/bitmap.js';
import { withPdf } from '../../functions/documents/pdf/pdfium.js';
import { makePdf, type PageSpec, type Placed } from './make-pdf.js';

/** A page of a PDF in grey pixels. */
export const scanPdf = (bytes: Uint8Array, number = 1, dpi = 200): Promise<GreyImage> =>
  withPdf(bytes, (pdf) =>
    pdf.withPage(number, (page) => {
      const sides = [pdf.engine._FPDF_GetPageWidth(page), pdf.engine._FPDF_GetPageHeight(page)];
      const [width, height] = sides.map((side) => Math.round((side * dpi) / 72));
      const pixels = drawOnBitmap(pdf, { width, height, colour: WHITE, isGrey: true }, (bitmap) =>
        pdf.engine._FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0),
      );
      return { pixels, width, height };
    }),
  );

/** The top left corner of a page. It is small, so that it is quickly read. */
export function scanLines(lines: Placed[], { width = 300, height = 90, drawing = '' } = {}): Promise<GreyImage> {
  return scanPdf(makePdf([{ lines, drawing, entries: `/MediaBox [30 ${792 - height} ${30 + width} 792]` }]));
}

/** Turns an image anticlockwise. */
export const tilt = (image: GreyImage, degrees: number): GreyImage =>
  levelImage(image, { angle: (degrees * Math.PI) / 180, fan: 0 }, 1, Number.POSITIVE_INFINITY);

/** As a camera sees a page from its left, so that its right edge is shorter by this share. */
export function photographFromSide(image: GreyImage, share: number): GreyImage {
  const { width, height } = image;
  const inset = (share * height) / 2;
  const corners = [0, 0, 0, 0, 0, height, 0, height, width, 0, width, inset, width, height, width, height - inset];
  const pixels = ImageMagick.read(image.pixels, greySettings(image), (it) => {
    it.virtualPixelMethod = VirtualPixelMethod.White;
    it.distort(DistortMethod.Perspective, corners);
    return it.write(MagickFormat.Gray, (data) => data.slice());
  });
  return { pixels, width, height };
}

/** Gives each pixel another brightness. `x` and `y` are shares of the sides. */
export function shade(image: GreyImage, change: (brightness: number, x: number, y: number) => number): GreyImage {
  const { pixels, width, height } = image;
  const changed = Uint8ClampedArray.from(pixels, (it, at) => change(it, (at % width) / width, at / width / height));
  return { pixels: new Uint8Array(changed.buffer), width, height };
}

const greySettings = ({ width, height }: GreyImage) =>
  new MagickReadSettings({ format: MagickFormat.Gray, width, height, depth: 8 });

export const encodeImage = (image: GreyImage, format = 'PNG'): Buffer =>
  ImageMagick.read(image.pixels, greySettings(image), (it) =>
    it.write(format as MagickFormat, (data) => Buffer.from(data)),
  );

export function makeTiff(pages: GreyImage[], prepare = (_image) => {}): Buffer {
  const collection = MagickImageCollection.create();
  for (const page of pages) collection.push(MagickImage.create(page.pixels, greySettings(page)));
  collection.forEach(prepare);
  const bytes = collection.write(MagickFormat.Tiff, (data) => Buffer.from(data));
  collection.dispose();
  return bytes;
}

/** A page of a PDF that an image fills, at 200 dpi. `over` has operators that are drawn on top. */
export function toScannedPage({ pixels, width, height }: GreyImage, over = ''): PageSpec {
  const [across, down] = [width, height].map((side) => (side * 72) / 200);
  const data = `${deflateSync(pixels).toString('hex')}>`;
  const image = `BI /W ${width} /H ${height} /BPC 8 /CS /G /F [/AHx /Fl] ID ${data} EI`;
  return { drawing: `q ${across} 0 0 ${down} 0 0 cm ${image} Q ${over}`, entries: `/MediaBox [0 0 ${across} ${down}]` };
}

/** A PDF with one scanned line on each page. */
export const makeScannedPdf = async (...lines: string[]): Promise<Buffer> =>
  makePdf(await Promise.all(lines.map(async (line) => toScannedPage(await scanLines([line], { height: 40 })))));
