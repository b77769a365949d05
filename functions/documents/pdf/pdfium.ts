// PDFium's C interface. The package's own classes reach neither annotations nor form fields, and leave pages open.
import { PDFiumModule } from '@hyzyla/pdfium';
import { damaged, passwordProtected, unreadable } from '../refusals.js';
import { compileWasm, withinEngineMemory } from '../wasm.js';
import type { Box } from './geometry.js';

type Call = (...numbers: number[]) => number;

/** Every function takes and gives numbers: handles, addresses and counts. */
type Engine = Record<`_FPDF${Functions}` | `_FORM_${'OnAfterLoadPage' | 'OnBeforeClosePage'}`, Call> & {
  wasmExports: { malloc: Call; free: Call };
  HEAPU8: Uint8Array;
};

type Functions =
  | `_${'InitLibrary' | 'LoadMemDocument' | 'GetLastError' | 'GetPageCount' | 'GetFormType' | 'LoadPage' | 'ClosePage'}`
  | `_${'GetPageWidth' | 'GetPageHeight' | 'RenderPageBitmap' | 'FFLDraw' | 'GetPageBoundingBox' | 'PageToDevice'}`
  | 'DOC_InitFormFillEnvironment'
  | `Bitmap_${'CreateEx' | 'FillRect' | 'Destroy'}`
  | `Text_${'LoadPage' | 'ClosePage' | 'CountChars' | 'GetUnicode' | 'GetLooseCharBox' | 'GetFontSize' | 'GetMatrix'}`
  | `Text_${'IsHyphen' | 'IsGenerated' | 'HasUnicodeMapError' | 'GetCharOrigin' | 'GetCharBox' | 'GetTextObject'}`
  | `TextObj_${'GetFont' | 'GetTextRenderMode' | 'SetTextRenderMode'}`
  | `Font_${'GetBaseFontName' | 'GetIsEmbedded'}`
  | `Page_${'GetAnnotCount' | 'GetAnnot' | 'CloseAnnot' | 'CountObjects' | 'GetObject'}`
  | `PageObj_${'GetType' | 'GetBounds' | 'GetMatrix' | 'GetFillColor' | 'CountMarks' | 'GetMark' | 'SetIsActive' | 'Transform'}`
  | `PageObj_${'HasTransparency' | 'GetClipPath'}`
  | `ClipPath_${'CountPaths' | 'CountPathSegments' | 'GetPathSegment'}`
  | `PageObjMark_${'GetName' | 'GetParamValueType' | 'GetParamStringValue'}`
  | `Path_${'CountSegments' | 'GetPathSegment' | 'GetDrawMode'}`
  | `PathSegment_${'GetType' | 'GetPoint'}`
  | `FormObj_${'CountObjects' | 'GetObject'}`
  | `Annot_${'GetSubtype' | 'GetStringValue' | 'GetLink' | 'IsChecked' | 'GetFlags' | 'GetRect' | 'HasKey'}`
  | `Annot_${'CountAttachmentPoints' | 'GetAttachmentPoints' | 'GetFormAdditionalActionJavaScript'}`
  | `Annot_${'GetNumberValue' | 'GetObject' | 'GetLine' | 'GetInkListCount' | 'GetInkListPath'}`
  | `Annot_${'GetOptionCount' | 'GetOptionLabel' | 'IsOptionSelected'}`
  | `Annot_GetFormField${'Type' | 'Name' | 'AlternateName' | 'Value' | 'Flags'}`
  | 'Link_GetAction'
  | 'Action_GetURIPath';

const PASSWORD_ERROR = 4;
const SECURITY_ERROR = 5;
const FORM_INFO_BYTES = 256;

const compiled = await compileWasm('pdf');

export class Pdf {
  readonly handle: number;
  /** PDFium reads and draws form fields through this handle. */
  readonly form: number;
  readonly pageCount: number;
  /** The address at which a function may leave its results. `floats`, `doubles` and `integers` show them until the next. */
  readonly results: number;
  private readonly keys = new Map<string, number>();
  private views = { floats: new Float32Array(0), doubles: new Float64Array(0), integers: new Int32Array(0) };

  constructor(
    readonly engine: Engine,
    bytes: Uint8Array,
  ) {
    engine._FPDF_InitLibrary();
    this.results = this.copyIn(new Uint8Array(64));
    this.handle = engine._FPDF_LoadMemDocument(this.copyIn(bytes), bytes.length, 0);
    if (!this.handle) {
      const error = engine._FPDF_GetLastError();
      if (error === SECURITY_ERROR)
        throw unreadable('is encrypted with a certificate or DRM. Upload a copy without that');
      throw error === PASSWORD_ERROR ? passwordProtected() : damaged('a PDF');
    }
    this.pageCount = engine._FPDF_GetPageCount(this.handle);
    if (this.pageCount < 1) throw damaged('a PDF');
    // The structure holds its version, and no callbacks.
    this.form = engine._FPDFDOC_InitFormFillEnvironment(
      this.handle,
      this.copyIn(new Uint8Array(FORM_INFO_BYTES).fill(2, 0, 1)),
    );
  }

  /** `number` counts from 1. */
  withPage<T>(number: number, use: (page: number) => T): T {
    const page = this.engine._FPDF_LoadPage(this.handle, number - 1);
    if (!page) throw unreadable(`is damaged: page ${number} cannot be read. Upload it again, or save a new copy`);
    this.engine._FORM_OnAfterLoadPage(page, this.form);
    const result = use(page);
    this.engine._FORM_OnBeforeClosePage(page, this.form);
    this.engine._FPDF_ClosePage(page);
    return result;
  }

  copyIn(bytes: Uint8Array): number {
    const address = this.engine.wasmExports.malloc(bytes.length);
    if (!address) throw new Error('PDFium is out of memory.');
    this.engine.HEAPU8.set(bytes, address);
    return address;
  }

  /** For a function that takes the key of a dictionary's entry. */
  key(name: string): number {
    const address = this.keys.get(name) ?? this.copyIn(Buffer.from(`${name}\0`));
    this.keys.set(name, address);
    return address;
  }

  get floats(): Float32Array {
    return this.viewResults().floats;
  }

  get doubles(): Float64Array {
    return this.viewResults().doubles;
  }

  get integers(): Int32Array {
    return this.viewResults().integers;
  }

  /** A page object's left, bottom, right and top, within the form that it is drawn in. */
  readBounds(object: number): Float32Array {
    const at = this.results;
    this.engine._FPDFPageObj_GetBounds(object, at, at + 4, at + 8, at + 12);
    return this.floats;
  }

  /** The part of a page that shows. */
  readPaper(page: number): Box {
    this.engine._FPDF_GetPageBoundingBox(page, this.results);
    const [left = 0, top = 0, right = 0, bottom = 0] = this.floats;
    return { left, right, top: -top, bottom: -bottom };
  }

  readMatrix(object: number): Float32Array {
    this.engine._FPDFPageObj_GetMatrix(object, this.results);
    return this.floats;
  }

  /** A view becomes empty when the engine's memory grows. */
  private viewResults() {
    if (this.views.floats.length === 0) {
      const place = [this.engine.HEAPU8.buffer as ArrayBuffer, this.results, 8] as const;
      this.views = {
        floats: new Float32Array(...place),
        doubles: new Float64Array(...place),
        integers: new Int32Array(...place),
      };
    }
    return this.views;
  }

  /** For a function that gives a string's size, and copies the string if the buffer has room. */
  string(fill: (address: number, size: number) => number, encoding: 'utf16le' | 'utf8' = 'utf16le'): string {
    const size = fill(0, 0);
    if (size <= 2) return '';
    const address = this.copyIn(new Uint8Array(size));
    fill(address, size);
    const text = Buffer.from(this.engine.HEAPU8.buffer, address, size).toString(encoding).slice(0, -1);
    this.engine.wasmExports.free(address);
    return text;
  }
}

/**
 * Gives each document an engine of its own, which starts in a few milliseconds. So nothing needs closing, and neither
 * a document's bytes nor the harm that it did can reach the next one.
 */
export async function withPdf<T>(bytes: Uint8Array, use: (pdf: Pdf) => T): Promise<T> {
  const options = {
    printErr: () => {},
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) {
      const instance = new WebAssembly.Instance(compiled, imports);
      done(instance);
      return instance.exports;
    },
  };
  const engine = (await PDFiumModule(options)) as unknown as Engine;
  // The package wraps each function in checks that take longer than most of the functions do.
  for (const [name, call] of Object.entries(engine.wasmExports)) {
    if (name.startsWith('FPDF')) engine[`_${name}` as `_FPDF${Functions}`] = call;
  }
  try {
    return withinEngineMemory('pdf', bytes, () => use(new Pdf(engine, bytes)));
  } catch (error) {
    throw error instanceof WebAssembly.RuntimeError ? damaged('a PDF', error) : error;
  }
}
