import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { timestamp } from './common.js';

const expiresIn = z
  .int()
  .min(1)
  .max(LIMITS.transferUrlSeconds)
  .default(300)
  .describe('Seconds within which the transfer must begin.');

export const uploadRequest = z
  .strictObject({
    path: z.string(),
    size: z.int().min(0).describe('The exact number of bytes, up to 5 GiB.'),
    overwrite: z.boolean().default(false).describe('Replace the file as it is now, if there is one.'),
    ifMatch: z.string().optional().describe('Replace the file only if it has this ETag.'),
    executable: z
      .boolean()
      .optional()
      .describe('Sets or clears the executable bit. By default the file keeps its own.'),
    expiresIn,
  })
  .meta({ examples: [{ path: 'data/scan.tiff', size: 73_400_320 }] });

export const uploadAnswer = z.object({
  path: z.string(),
  method: z.literal('PUT'),
  url: z.string().describe('Takes the bytes, with no Authorization header. It answers 412 if the file has changed.'),
  headers: z.record(z.string(), z.string()).describe('To be sent as they are, beside Content-Length.'),
  expiresAt: timestamp,
});

export const downloadRequest = z
  .strictObject({
    path: z.string(),
    version: z.string().min(1).optional().describe('The id of an older version.'),
    expiresIn,
  })
  .meta({ examples: [{ path: 'data/scan.tiff' }] });

export const downloadAnswer = z.object({
  path: z.string(),
  url: z.string().describe('Gives this version of the file, with no Authorization header. It takes Range.'),
  size: z.int(),
  etag: z.string(),
  expiresAt: timestamp,
});

export type UploadAnswer = z.infer<typeof uploadAnswer>;
export type DownloadAnswer = z.infer<typeof downloadAnswer>;
