// The kinds of documents and images, and the names that they go by.

const IMAGE_KINDS = ['png', 'jpeg', 'gif', 'webp'] as const;

export type ImageKind = (typeof IMAGE_KINDS)[number];
export type OfficeKind = 'docx' | 'xlsx' | 'pptx';
/** Documents that are recognised only so that the refusal can name the cause. */
export type UnreadableKind = 'doc' | 'xls' | 'ppt' | 'encrypted-office' | 'opendocument';
export type FileKind = 'pdf' | OfficeKind | UnreadableKind | ImageKind;

export const isImageKind = (kind: FileKind | undefined): kind is ImageKind => IMAGE_KINDS.some((it) => it === kind);

const EXTENSIONS: [RegExp, FileKind][] = [
  [/\.pdf$/i, 'pdf'],
  [/\.do[ct][xm]$/i, 'docx'],
  [/\.xl[st][xm]$/i, 'xlsx'],
  [/\.p(pt|ps|ot)[xm]$/i, 'pptx'],
  [/\.doc$/i, 'doc'],
  [/\.xls$/i, 'xls'],
  [/\.pp[st]$/i, 'ppt'],
  [/\.png$/i, 'png'],
  [/\.jpe?g$/i, 'jpeg'],
  [/\.gif$/i, 'gif'],
  [/\.webp$/i, 'webp'],
];

/** What a name alone promises. The bytes may turn out to be something else. */
export const kindByName = (name: string): FileKind | undefined =>
  EXTENSIONS.find(([pattern]) => pattern.test(name))?.[1];

export function isDocumentName(name: string): boolean {
  const kind = kindByName(name);
  return kind !== undefined && !isImageKind(kind);
}
