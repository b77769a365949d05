// The part of the engine that `tesseract.ts` uses. Its package has no types.
declare module 'tesseract.js-core/tesseract-core-simd-lstm.js' {
  export interface Corners {
    x0: number;
    y0: number;
    x1: number;
    y1: number;
  }

  interface PageIterator {
    BoundingBox(level: number, ...addresses: number[]): boolean;
    Next(level: number): boolean;
  }

  export interface Api {
    Init(folder: null, languages: string, engineMode: number): number;
    SetVariable(name: string, value: string): boolean;
    SetPageSegMode(mode: number): void;
    /** Loads the file `/input`. */
    SetImageFile(): number;
    AnalyseLayout(): PageIterator;
    Recognize(monitor: null): number;
    GetJSONText(): string;
    Clear(): void;
  }

  export interface Core {
    FS: { writeFile(path: string, bytes: Uint8Array, options?: { canOwn: boolean }): void; unlink(path: string): void };
    TessBaseAPI: new () => Api;
    _malloc(bytes: number): number;
    getValue(address: number, type: 'i32'): number;
    getPointer(object: object): number;
    destroy(object: object): void;
  }

  export default function startCore(options: {
    print(): void;
    printErr(): void;
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void;
  }): Promise<Core>;
}
