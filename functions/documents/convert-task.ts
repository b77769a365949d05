// This runs in a worker thread, where a conversion that takes too long or too much memory can be stopped.
import { isAfsError } from '../../common/errors.js';
import { type Conversion, type Refusal, refused, type ViewName } from './conversion.js';
import { documentText, imageForModel, pdfPage } from './convert.js';

export interface ConvertInput {
  bytes: Uint8Array;
  name: string;
  view: ViewName;
}

export interface ConvertOutput {
  conversion?: Conversion;
  /** What a converter threw, if that was no refusal. */
  fault?: unknown;
  /** What the thread now holds, WebAssembly's memory included. */
  memoryBytes: number;
}

export async function convertFile(input: ConvertInput): Promise<ConvertOutput> {
  const outcome = await convert(input).then(
    (conversion) => ({ conversion }),
    (error) =>
      isAfsError(error, 'too_large', 'unsupported_encoding', 'invalid_request')
        ? { conversion: refused({ code: error.code as Refusal['code'], message: error.message }) }
        : { fault: error instanceof Error ? error : String(error) },
  );
  const { heapTotal, external } = process.memoryUsage();
  return { ...outcome, memoryBytes: heapTotal + external };
}

async function convert({ bytes, name, view }: ConvertInput): Promise<Conversion> {
  const encode = (text: string) => new TextEncoder().encode(text);
  if (view === 'text') return { text: encode(await documentText(bytes, name)) };
  if (view === 'image') return { text: encode(''), image: await imageForModel(bytes, name) };
  const page = await pdfPage(bytes, name, Number(view.slice('page-'.length)));
  return { ...page, text: encode(page.text) };
}
