// The kinds of documents and images, and the names that they go by.
import { listRefusedFormats, type RefusedKind } from './refused-formats.js';

/** The formats that models and browsers take. Any other image is converted to one of these. */
const WEB_IMAGE_KINDS = ['png', 'jpeg', 'gif', 'webp'] as const;
const IMAGE_KINDS = [...WEB_IMAGE_KINDS, 'tiff', 'heic', 'bmp'] as const;
const OFFICE_KINDS = ['docx', 'xlsx', 'pptx'] as const;
/** The formats that a library parses for us: older Office, OpenDocument, RTF and EPUB. */
const OTHER_DOCUMENT_KINDS = ['doc', 'xls', 'xlsb', 'ppt', 'odt', 'ods', 'odp', 'rtf', 'epub'] as const;
const MAIL_KINDS = ['eml', 'mbox', 'msg'] as const;

export type WebImageKind = (typeof WEB_IMAGE_KINDS)[number];
export type ImageKind = (typeof IMAGE_KINDS)[number];
export type OfficeKind = (typeof OFFICE_KINDS)[number];
export type OtherDocumentKind = (typeof OTHER_DOCUMENT_KINDS)[number];
export type MailKind = (typeof MAIL_KINDS)[number];
/** Documents that are recognised only so that the refusal can name the cause. */
export type UnreadableKind = 'encrypted-office' | RefusedKind;
export type FileKind = 'pdf' | OfficeKind | OtherDocumentKind | MailKind | 'zip' | UnreadableKind | ImageKind;

const isOneOf =
  <Kind extends FileKind>(kinds: readonly Kind[]) =>
  (kind: FileKind | undefined): kind is Kind =>
    kinds.some((it) => it === kind);

export const isWebImageKind = isOneOf(WEB_IMAGE_KINDS);
export const isImageKind = isOneOf(IMAGE_KINDS);
export const isOfficeKind = isOneOf(OFFICE_KINDS);
export const isOtherDocumentKind = isOneOf(OTHER_DOCUMENT_KINDS);
export const isMailKind = isOneOf(MAIL_KINDS);
/** These have a view, as any document has, but their bytes are text that a program may read and write. */
export const isStoredAsText = isOneOf(['eml', 'mbox', 'rtf']);
/** An image, or a picture in a format that is refused. Unlike any other refused file, it is not expected to hold words. */
export const isPictureKind: (kind: FileKind | undefined) => boolean = isOneOf<FileKind>([
  ...IMAGE_KINDS,
  ...listRefusedFormats().flatMap(([kind, { isPicture }]) => (isPicture ? kind : [])),
]);

const EXTENSIONS: [RegExp, FileKind][] = [
  [/\.pdf$/i, 'pdf'],
  [/\.do[ct][xm]$/i, 'docx'],
  [/\.xl[st][xm]$/i, 'xlsx'],
  [/\.p(pt|ps|ot)[xm]$/i, 'pptx'],
  [/\.doc$/i, 'doc'],
  [/\.xls$/i, 'xls'],
  [/\.xlsb$/i, 'xlsb'],
  [/\.pp[st]$/i, 'ppt'],
  [/\.o[dt]t$/i, 'odt'],
  [/\.o[dt]s$/i, 'ods'],
  [/\.o[dt]p$/i, 'odp'],
  [/\.rtf$/i, 'rtf'],
  [/\.epub$/i, 'epub'],
  [/\.emlx?$/i, 'eml'],
  [/\.mbox$/i, 'mbox'],
  [/\.msg$/i, 'msg'],
  [/\.zip$/i, 'zip'],
  [/\.png$/i, 'png'],
  [/\.jpe?g$/i, 'jpeg'],
  [/\.gif$/i, 'gif'],
  [/\.webp$/i, 'webp'],
  [/\.tiff?$/i, 'tiff'],
  [/\.hei[cf]$/i, 'heic'],
  [/\.bmp$/i, 'bmp'],
  ...listRefusedFormats().flatMap(([kind, { endings }]): [RegExp, FileKind][] =>
    endings ? [[new RegExp(`\\.(${endings})$`, 'i'), kind]] : [],
  ),
];

/** A search asks about every name, and most have none of these endings. */
const ANY_EXTENSION = new RegExp(EXTENSIONS.map(([{ source }]) => source).join('|'), 'i');

/** What a name alone promises. The bytes may turn out to be something else. */
export const kindByName = (name: string): FileKind | undefined =>
  ANY_EXTENSION.test(name) ? EXTENSIONS.find(([pattern]) => pattern.test(name))?.[1] : undefined;

export const isWorkbookKind = isOneOf(['xlsx', 'xlsb', 'xls', 'ods']);

export const isTableName = (name: string): boolean =>
  /\.(csv|tsv|jsonl|ndjson)$/i.test(name) || isWorkbookKind(kindByName(name));

export function isDocumentName(name: string): boolean {
  const kind = kindByName(name);
  return kind !== undefined && !isPictureKind(kind);
}
