// Web servers and mail programs add line ends or padding to a file. Office reads past them, but yauzl refuses the ZIP.

const END_RECORD = Buffer.from('PK\x05\x06', 'latin1');
const END_RECORD_BYTES = 22;
const ZIP64_LOCATOR = 0x07064b50;
const ZIP64_LOCATOR_BYTES = 20;

/**
 * The ZIP without what follows its end. An end counts only if the directory leads up to it. So a file that is cut off
 * stays damaged, even if it holds a whole ZIP, such as a chart's workbook.
 */
export function trimToZipEnd(zip: Buffer): Buffer {
  for (let at = zip.lastIndexOf(END_RECORD); at > 0; at = zip.lastIndexOf(END_RECORD, at - 1)) {
    if (at + END_RECORD_BYTES > zip.length) continue;
    const directoryEnd = zip.readUInt32LE(at + 16) + zip.readUInt32LE(at + 12);
    const isZip64 = at >= ZIP64_LOCATOR_BYTES && zip.readUInt32LE(at - ZIP64_LOCATOR_BYTES) === ZIP64_LOCATOR;
    const commentBytes = zip.readUInt16LE(at + 20);
    if (directoryEnd === at || isZip64) return zip.subarray(0, at + END_RECORD_BYTES + commentBytes);
  }
  return zip;
}
