// The pages of the benchmark: printed by Chromium or taken from PDFs, and then scanned as a cheap scanner would.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ImageMagick, MagickFormat, MagickReadSettings } from '@imagemagick/magick-wasm';
import { marked } from 'marked';
import { readPage } from '../../../../functions/documents/convert.js';
import { markedLocation } from '../../../../functions/documents/locations.js';
import type { GreyImage } from '../../../../functions/documents/ocr/grey-image.js';
import { launch } from '../../../console/browser.js';
import { scanPdf, shade, tilt } from '../../../documents/make-scan.js';
import { PROJECT_ROOT } from '../../../support/programs.js';
import { drawSamples, type Sample } from '../tables/samples.js';
import { writeWithChromium } from '../tables/write-chromium.js';

export interface Page {
  name: string;
  kind: 'prose' | 'tables' | 'given';
  /** The text of the PDF that it was printed as. */
  truth: string;
  tables?: Sample['tables'];
  image: GreyImage;
}

type Random = () => number;

const FONTS = ['serif', 'sans-serif', 'DejaVu Serif', 'DejaVu Sans'];
/** A page with fewer has nothing to score, or is a scan itself. */
const LEAST_WORDS = 30;

export const listWords = (text: string): string[] =>
  text
    .split('\n')
    .filter((line) => !markedLocation(line) && !/^(>|\(Read by OCR|Hyphenated at line ends|Link)/.test(line))
    .join('\n')
    .normalize('NFKC')
    .toLowerCase()
    .match(/[\p{L}\d]+/gu) ?? [];

/** At 200 dpi, skewed by up to 2 degrees, with grey paper, blur, noise and JPEG's artefacts. */
async function scan(pdf: Uint8Array, random: Random): Promise<GreyImage> {
  const skewed = tilt(await scanPdf(pdf), 4 * random() - 2);
  const { pixels, width, height } = shade(skewed, (it) => 20 + 0.86 * it + 14 * (random() - random()));
  const settings = new MagickReadSettings({ format: MagickFormat.Gray, width, height, depth: 8 });
  const jpeg = ImageMagick.read(pixels, settings, (image) => {
    image.blur(0, 0.5);
    image.quality = 70;
    return image.write(MagickFormat.Jpeg, (data) => data.slice());
  });
  return { width, height, pixels: ImageMagick.read(jpeg, (it) => it.write(MagickFormat.Gray, (data) => data.slice())) };
}

/** Paragraphs of the manual, at 9 to 12 points, in one column or two. */
async function printProse(count: number, random: Random): Promise<Buffer[]> {
  const docs = join(PROJECT_ROOT, 'docs');
  const paragraphs = readdirSync(docs)
    .filter((name) => name.endsWith('.md'))
    .flatMap((name) => readFileSync(join(docs, name), 'utf8').split('\n\n'))
    .filter((text) => /^[A-Z*]/.test(text) && text.length > 200 && !text.includes('```'))
    .map((text) => marked.parse(text.replace(/\[([^\]]*)\]\([^)]*\)/g, '$1').replaceAll('`', '')));
  const pick = <T>(list: T[]) => list[Math.floor(random() * list.length)];
  const browser = await launch();
  const page = await browser.newPage();
  const pdfs: Buffer[] = [];
  for (let at = 0; at < count; at++) {
    const style = `margin: 2cm; font: ${pick([9, 10, 11, 12])}pt/1.35 ${pick(FONTS)}; columns: ${pick([1, 1, 2])}; gap: 1cm`;
    await page.setContent(`<body style="${style}">${Array.from({ length: 7 }, () => pick(paragraphs)).join('')}`);
    pdfs.push(await page.pdf({ format: 'A4' }));
  }
  await browser.close();
  return pdfs;
}

/** `count` pages of prose and as many with tables, and the first page of each PDF in `given` that has Latin text. */
export async function makePages(seed: number, random: Random, count: number, scratch: string, given?: string) {
  const samples = drawSamples(seed, 20 * count)
    .filter(({ writer }) => writer === 'chromium')
    .slice(0, count);
  await writeWithChromium(samples, scratch);
  const readPdf = (folder: string, name: string) => ({
    name: name.replace(/\.pdf$/, ''),
    pdf: readFileSync(join(folder, name)),
  });
  const printed = [
    ...(await printProse(count, random)).map((pdf, at) => ({ name: `prose-${at}`, kind: 'prose', pdf })),
    ...samples.map(({ name, tables }) => ({ ...readPdf(scratch, `${name}.pdf`), kind: 'tables', tables })),
    ...(given ? readdirSync(given) : [])
      .filter((name) => name.endsWith('.pdf'))
      .map((name) => ({ ...readPdf(given, name), kind: 'given' })),
  ];
  const pages: Page[] = [];
  for (const { pdf, tables, ...rest } of printed) {
    const { text = '', pageCount } = await readPage(pdf, rest.name, 1).catch(() => ({}));
    if (listWords(text).filter((word) => /^[a-z\d]+$/.test(word)).length < LEAST_WORDS) continue;
    pages.push({ ...rest, truth: text, tables: pageCount === 1 ? tables : undefined, image: await scan(pdf, random) });
  }
  return pages;
}
