// This runs in a worker thread, where a conversion that takes too long or too much memory can be stopped.
import { isAfsError } from '../../common/errors.js';
import { isImageKind } from '../../common/file-kinds.js';
import type { Conversion, Outcome, Refusal, ViewName } from './conversion.js';
import { documentText, drawScan, extractAttachments, findAttachment, imageForModel, readPage } from './convert.js';
import { detectKind } from './kind.js';
import type { LanguageData } from './ocr/languages.js';
import type { TableReading } from './tables/read-table-file.js';
import type { DocumentInput } from './write/write-document.js';

interface NamedBytes {
  bytes: Uint8Array;
  name: string;
}

const STEPS = {
  view: makeView,
  drawScan: ({ bytes, name, page }: NamedBytes & { page: number }) => drawScan(bytes, name, page),
  extractAttachments: ({ bytes, name }: NamedBytes) => extractAttachments(bytes, name),
  findAttachment: ({ bytes, name, digest }: NamedBytes & { digest: string }) => findAttachment(bytes, name, digest),
  findTables: async (input: NamedBytes & TableReading) =>
    (await import('./tables/read-table-file.js')).readTableFile(input),
  listImages: async ({ bytes }: NamedBytes) => (await import('./write/write-document.js')).listImages(bytes),
  prepareImage: async ({ bytes, name }: NamedBytes) => (await import('./write/images.js')).prepareImage(bytes, name),
  writeDocument: async (input: DocumentInput) => (await import('./write/write-document.js')).writeDocument(input),
  /** The bytes are the pixels that `drawScan` gave. */
  recognize: async (input: NamedBytes & { width: number; height: number; languages: LanguageData[] }) =>
    (await import('./ocr/recognize.js')).recognize({ ...input, pixels: input.bytes }, input.languages),
};

export type StepName = keyof typeof STEPS;
export type StepInput<Step extends StepName> = Parameters<(typeof STEPS)[Step]>[0];
export type StepResult<Step extends StepName> = Awaited<ReturnType<(typeof STEPS)[Step]>>;

export interface ConvertInput {
  step: StepName;
  input: NamedBytes;
}

export interface ConvertOutput {
  outcome?: Outcome<unknown>;
  /** What a converter threw, if that was no refusal. */
  fault?: unknown;
  /** What the thread now holds, WebAssembly's memory included. */
  memoryBytes: number;
}

export async function convertFile({ step, input }: ConvertInput): Promise<ConvertOutput> {
  const output = await STEPS[step](input as never).then(
    (result) => ({ outcome: { result } }),
    (error) =>
      isAfsError(error, 'too_large', 'unsupported_encoding', 'invalid_request')
        ? { outcome: { refusal: { code: error.code as Refusal['code'], message: error.message } } }
        : { fault: error instanceof Error ? error : String(error) },
  );
  const { heapTotal, external } = process.memoryUsage();
  return { ...output, memoryBytes: heapTotal + external };
}

async function makeView({ bytes, name, view }: NamedBytes & { view: ViewName }): Promise<Conversion> {
  const encode = (text: string) => new TextEncoder().encode(text);
  const isPicture = isImageKind(detectKind(bytes, name)) || undefined;
  if (view === 'text') return { text: encode(await documentText(bytes, name)), isPicture };
  const page = await (view === 'image'
    ? imageForModel(bytes, name)
    : readPage(bytes, name, Number(view.slice('page-'.length))));
  return { ...page, text: encode(page.text), isPicture };
}
