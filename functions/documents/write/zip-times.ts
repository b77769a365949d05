const END_RECORD_BYTES = 22;
const ENTRY_BYTES = 46;
/** Midnight on 1 January 1980, which Office itself writes. */
const NO_TIME = 0x0021_0000;

/** Takes the clock out of a ZIP that has no comment, in place, so that equal content gives equal bytes. */
export function clearZipTimes(zip: Buffer): Buffer {
  const end = zip.length - END_RECORD_BYTES;
  for (let entry = zip.readUInt32LE(end + 16); entry < end; ) {
    const localHeader = zip.readUInt32LE(entry + 42);
    zip.writeUInt32LE(NO_TIME, entry + 12);
    zip.writeUInt32LE(NO_TIME, localHeader + 10);
    const [name, extra, comment] = [28, 30, 32].map((at) => zip.readUInt16LE(entry + at)) as [number, number, number];
    entry += ENTRY_BYTES + name + extra + comment;
  }
  return zip;
}
