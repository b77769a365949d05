// Tesseract's engine. The package `tesseract.js` around it would start a thread of its own, and can download data.
// The package's types are built from its entry points alone, which would not find this declaration.
/// <reference path="./tesseract-core.d.ts" />
import { readFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import startCore, { type Api, type Core, type Corners } from 'tesseract.js-core/tesseract-core-simd-lstm.js';
import { type Box, height } from '../pdf/geometry.js';
import { compileWasm } from '../wasm.js';
import { type GreyImage, measureMedian } from './grey-image.js';
import type { LanguageData } from './languages.js';

export interface ReadWord extends Box {
  text: string;
  /** From 0 to 100. */
  confidence: number;
}

/** Words that stand close together along one line. Places are in pixels. */
export interface ReadLine {
  baseline: Corners;
  words: ReadWord[];
  /** From the top of a tall letter to the bottom of a descending one. */
  letterHeight: number;
}

/** A word that reaches as high as a capital, and not below its baseline. */
const CAPITAL_HIGH = /^(?=.*[A-Z\dbdfhkl])[A-IK-PR-Za-fhik-or-x\d.:-]+$/;
const CAPITAL_SHARE = 0.77;

/** Tesseract's own estimate is far too high for a line of figures, so it counts only for scripts without capitals. */
export function measureUsualHeight(lines: ReadLine[]): number {
  const capitals = lines.flatMap(({ words }) => words.filter(({ text }) => CAPITAL_HIGH.test(text)));
  const estimates = lines.flatMap(({ words, letterHeight }) => words.map(() => letterHeight));
  const hasCapitals = capitals.length > estimates.length / 5;
  return hasCapitals ? measureMedian(capitals.map(height)) / CAPITAL_SHARE : measureMedian(estimates);
}

/** Tesseract's own search for columns drops the short cells of tables, so it is asked only for scattered text. */
const MODES = { scattered: 11, oneLine: 7 };
const LSTM_ONLY = 1;
const LINE_LEVEL = 2;

interface JsonLine {
  baseline: Corners;
  rowAttributes: { rowHeight: number };
  words: { bbox: Corners; text: string; confidence: number }[];
}

const toBox = ({ x0, y0, x1, y1 }: Corners): Box => ({ left: x0, top: y0, right: x1, bottom: y1 });

export class Tesseract {
  /** The address at which a function may leave four numbers. */
  private readonly results: number;

  private constructor(
    private readonly core: Core,
    private readonly api: Api,
  ) {
    this.results = core._malloc(16);
  }

  static async start(languages: LanguageData[]): Promise<Tesseract> {
    const compiled = await compileWasm('ocr');
    const core = await startCore({
      print: () => {},
      printErr: () => {},
      instantiateWasm: (imports, done) => done(new WebAssembly.Instance(compiled, imports)),
    });
    for (const { code, path } of languages) core.FS.writeFile(`${code}.traineddata`, gunzipSync(await readFile(path)));
    const api = new core.TessBaseAPI();
    const codes = languages.map(({ code }) => code).join('+');
    if (api.Init(null, codes, LSTM_ONLY) !== 0) throw new Error(`The OCR data for ${codes} cannot be loaded.`);
    for (const { code } of languages) core.FS.unlink(`${code}.traineddata`);
    api.SetVariable('user_defined_dpi', '300');
    return new Tesseract(core, api);
  }

  /** Where there may be lines of text. It is several times quicker than reading them. */
  findLines(image: GreyImage): Box[] {
    this.load(image, 'scattered');
    const iterator = this.api.AnalyseLayout();
    if (!this.core.getPointer(iterator)) return [];
    const places = [0, 4, 8, 12].map((offset) => this.results + offset);
    const lines: Box[] = [];
    do {
      iterator.BoundingBox(LINE_LEVEL, ...places);
      const [left = 0, top = 0, right = 0, bottom = 0] = places.map((place) => this.core.getValue(place, 'i32'));
      lines.push({ left, top, right, bottom });
    } while (iterator.Next(LINE_LEVEL));
    this.core.destroy(iterator);
    return lines;
  }

  readLines(image: GreyImage, mode: keyof typeof MODES): ReadLine[] {
    this.load(image, mode);
    this.api.Recognize(null);
    const page: { blocks: { paragraphs: { lines: JsonLine[] }[] }[] } = JSON.parse(this.api.GetJSONText());
    return page.blocks
      .flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines))
      .map(({ baseline, rowAttributes, words }) => ({
        baseline,
        letterHeight: rowAttributes.rowHeight,
        words: words.map(({ bbox, text, confidence }) => ({ ...toBox(bbox), text: text.trim(), confidence })),
      }));
  }

  /** Forgets the last image and its text. */
  clear(): void {
    this.api.Clear();
  }

  private load({ pixels, width, height }: GreyImage, mode: keyof typeof MODES): void {
    this.clear();
    this.core.FS.writeFile('/input', Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), pixels]), {
      canOwn: true,
    });
    this.api.SetPageSegMode(MODES[mode]);
    this.api.SetImageFile();
    this.core.FS.unlink('/input');
  }
}
