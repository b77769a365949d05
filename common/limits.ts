import { counted } from './counted.js';

const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  requestBodyBytes: 4 * MIB,
  /** The entries of any one list or record in a request or a tool's arguments. */
  listItems: 10_000,
  jsonValues: 100_000,
  jsonDepth: 64,
  requestMs: 30_000,
  /** The longest life of an upload or download URL. */
  transferUrlSeconds: 900,
  /** The longest life of a link, and its usual one. */
  linkDays: 30,
  defaultLinkDays: 7,
  textFileBytes: 16 * MIB,
  /** The most files that one move, copy or delete of a directory takes, or that one ZIP is unpacked to. */
  jobFiles: 50_000,
  /** The entries of a ZIP that is unpacked, with its directories and what is left out. */
  zipEntries: 150_000,
  /** The list of names at the end of a ZIP. */
  zipDirectoryBytes: 32 * MIB,
  /** All the files of a ZIP together. */
  unzippedBytes: 10 * 1024 * MIB,
  /** How many times its own size a ZIP may unpack to, once that is more than `anyRatioBytes`. */
  zipRatio: 200,
  anyRatioBytes: 64 * MIB,
  /** The most files in one request to a batch route. */
  batchFiles: 1000,
  /** A larger file is not given by a batch read, and the clients send it by itself. */
  batchFileBytes: 512 * KIB,
  /**
   * The bytes of all the files in the answer to a batch read. In base64 they stay within what Lambda streams at full
   * speed.
   */
  batchReadBytes: 3 * MIB,
  replacements: 1_000_000,
  pathBytes: 800,
  segmentBytes: 255,
  pathDepth: 64,
  rootDepth: 8,
  patternLength: 1000,
  patternMs: 5000,
  searchMs: 20_000,
  searchFiles: 1000,
  searchLines: 10_000,
  searchContext: 10,
  queryLength: 2000,
  passages: 50,
  /** The most passages that one search ranks. */
  rankedPassages: 2_000_000,
  /** The different words of one file that is ranked. */
  rankedWords: 250_000,
  /** The most passages that one search ranks with embeddings. */
  embeddedPassages: 50_000,
  /** What OCR reads for a tenant in a day, unless its setting of this name says otherwise. */
  dailyOcrPages: 5000,
  /** The tables of one query, and the files that they are read from. */
  queryTables: 10,
  queryFiles: 500,
  sqlLength: 20_000,
  /** The rows in a query's answer. */
  queryRows: 1000,
  listPage: 1000,
  pagedTextBytes: 50_000,
  pagedTextLines: 2000,
  listingTextBytes: 20_000,
  toolTextBytes: 256_000,
  turnModelCalls: 25,
  turnMs: 600_000,
} as const;

/** `4 MiB`, `50 KiB` or `800 bytes`, for messages that name a limit. */
export function formatBytes(bytes: number): string {
  if (bytes >= 1024 * MIB) return `${Number((bytes / (1024 * MIB)).toFixed(1))} GiB`;
  if (bytes >= MIB) return `${Number((bytes / MIB).toFixed(1))} MiB`;
  if (bytes >= KIB) return `${Number((bytes / KIB).toFixed(1))} KiB`;
  return counted(bytes, 'byte');
}
