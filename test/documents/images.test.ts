import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { imageForModel as readImage } from '../../functions/documents/convert.js';
import { DOCUMENT_LIMITS } from '../../functions/documents/limits.js';
import { BLUE, inspectImage, makeImage, RED, withOrientation } from './make-image.js';

const imageForModel = async (bytes: Uint8Array, name: string) => (await readImage(bytes, name)).image;

describe.each(['png', 'jpeg', 'gif', 'webp'] as const)('a %s image', (kind) => {
  it('is passed on as it is when it is small, whatever its name', async () => {
    const bytes = makeImage(kind, 1568, 20);
    expect(await imageForModel(bytes, 'a.txt')).toEqual({ mediaType: `image/${kind}`, bytes, width: 1568, height: 20 });
  });

  it('is scaled down when it is large', async () => {
    const { bytes, ...said } = await imageForModel(makeImage(kind, 3136, 200), 'a');
    expect(said).toMatchObject({ width: 1568, height: 100 });
    expect(inspectImage(bytes, 0.9, 0.5)).toEqual({ ...said, colour: BLUE });
  });

  it('is refused when it is cut short', async () => {
    const bytes = makeImage(kind, 200, 200, (x, y) => [x, y, (x * y) % 256, 255]);
    await expect(imageForModel(bytes.subarray(0, bytes.length >> 1), 'a')).rejects.toMatchObject({
      code: 'unsupported_encoding',
      message: expect.stringContaining('"a" is damaged'),
    });
  });
});

it.each([
  [40, 20, 20, 40],
  [3136, 200, 100, 1568],
])('turns a photo of %i by %i upright', async (storedWidth, storedHeight, width, height) => {
  const { bytes } = await imageForModel(withOrientation(makeImage('jpeg', storedWidth, storedHeight), 6), 'a.jpg');
  expect(inspectImage(bytes, 0.9, 0.1)).toEqual({ mediaType: 'image/jpeg', width, height, colour: RED });
});

it('keeps even noise within the size limit, on white where it was transparent', async () => {
  const noise = createHash('shake256', { outputLength: 1568 * 1568 }).digest();
  const png = makeImage('png', 1568, 1568, (x, y) =>
    y < 99 ? [0, 0, 0, 0] : [noise[y * 1568 + x], noise[x * 1568 + y], 0, 255],
  );
  const { bytes } = await imageForModel(png, 'a.png');
  expect(png.length).toBeGreaterThan(DOCUMENT_LIMITS.imageBytes);
  expect(bytes.length).toBeLessThanOrEqual(DOCUMENT_LIMITS.imageBytes);
  expect(inspectImage(bytes).colour).toEqual([255, 255, 255, 255]);
});

it('gives the first frame of an animation', async () => {
  const gif = makeImage('gif', 8, 8);
  const frame = gif.subarray(gif.indexOf(Buffer.from([0x21, 0xf9])), -1);
  const { bytes } = await imageForModel(Buffer.concat([gif.subarray(0, -1), frame, gif.subarray(-1)]), 'a.gif');
  expect(inspectImage(bytes)).toEqual({ mediaType: 'image/png', width: 8, height: 8, colour: RED });
});

it('refuses a pixel bomb by its header', async () => {
  const png = makeImage('png', 8, 8);
  for (const offset of [16, 20]) png.writeUInt32BE(50_000, offset);
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
  await expect(imageForModel(png, 'a.png')).rejects.toMatchObject({
    code: 'too_large',
    message: expect.stringContaining('50000 by 50000 pixels'),
  });
});

it('refuses a small JPEG that takes too much memory to decode, and reads the next image', async () => {
  const jpeg = makeImage('jpeg', 8, 8);
  // A progressive JPEG is held whole, whatever size it is decoded at.
  const frame = jpeg.indexOf('ffc00011', 0, 'hex');
  jpeg[frame + 1] = 0xc2;
  for (const offset of [5, 7]) jpeg.writeUInt16BE(10_000, frame + offset);
  await expect(imageForModel(jpeg, 'a.jpg')).rejects.toMatchObject({
    code: 'too_large',
    message: expect.stringContaining('"a.jpg" needs more than 320 MiB of memory'),
  });
  expect(await imageForModel(makeImage('jpeg', 8, 8), 'a.jpg')).toMatchObject({ width: 8 });
});

it('refuses an image that is too large as stored', async () => {
  const png = Buffer.concat([makeImage('png', 8, 8)], DOCUMENT_LIMITS.imageFileBytes + 1);
  await expect(imageForModel(png, 'a.png')).rejects.toThrow('"a.png" is larger than 32 MiB');
});
