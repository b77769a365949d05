const MIB = 1024 * 1024;

/** Raise this whenever a change gives some document another text, so that cached text is made again. */
export const EXTRACTOR_VERSION = 3;

/** Raise this only if OCR gives a much better text, since every scan is then read again, at the operator's cost. */
export const OCR_VERSION = 1;

export const DOCUMENT_LIMITS = {
  /** A document or an image, as stored. */
  fileBytes: 64 * MIB,
  /** All the parts of an Office file together. */
  unpackedBytes: 256 * MIB,
  /** A document's text, in UTF-8. */
  textBytes: 16 * MIB,
  /** A converter cannot interrupt itself, so whoever runs it must enforce this. */
  workMs: 20_000,
  /** The JavaScript heap of the thread that converts, in MiB. */
  heapMiB: 128,
  /** A file with the memory of the engine that reads it. Both lie outside the JavaScript heap and its limit. */
  engineBytes: { pdf: 256 * MIB, image: 320 * MIB, ocr: 256 * MIB },
  /** An image other than a TIFF, as stored. It is lower than `fileBytes`, to leave room for the pixels. */
  imageFileBytes: 32 * MIB,
  /** The longer side of an image that a model is shown. */
  imageSide: 1568,
  /** The size of an image that a model is shown, before base64. */
  imageBytes: MIB,
  /** The pixels of an image or of a TIFF's page, all of which are in memory at once. */
  imagePixels: 40_000_000,
  /** A JPEG may have more, because it is decoded at a reduced size. */
  jpegPixels: 110_000_000,
  /** The pixels of a page that OCR reads. An A4 page has 8.7 million at 300 dpi. */
  scanPixels: 9_000_000,
  /** The pages of a TIFF. */
  imagePages: 5000,
  /** The work of OCR on one page. */
  scanMs: 40_000,
} as const;
