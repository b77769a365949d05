// Tells the logos and icons in a message's body from pasted pictures, which may have writing in them.
import { type Attachment, asBuffer } from './message.js';

/** That is 400 by 100 pixels, or 200 by 200. */
const MOST_LOGO_PIXELS = 40_000;

export const isLogo = ({ isInline, bytes }: Attachment): boolean =>
  isInline && (countPixels(asBuffer(bytes)) ?? Infinity) <= MOST_LOGO_PIXELS;

/** From the header of a PNG, GIF or JPEG. An image library takes far longer to start than a message does to read. */
function countPixels(image: Buffer): number | undefined {
  if (image.length < 24) return undefined;
  const start = image.toString('latin1', 0, 4);
  if (start === '\x89PNG') return image.readUInt32BE(16) * image.readUInt32BE(20);
  if (start === 'GIF8') return image.readUInt16LE(6) * image.readUInt16LE(8);
  if (!start.startsWith('\xff\xd8')) return undefined;
  for (let at = 2; at + 9 <= image.length && image[at] === 0xff; at += 2 + image.readUInt16BE(at + 2)) {
    const isFrame = [0xc0, 0xc1, 0xc2].includes(image.readUInt8(at + 1));
    if (isFrame) return image.readUInt16BE(at + 5) * image.readUInt16BE(at + 7);
  }
  return undefined;
}
