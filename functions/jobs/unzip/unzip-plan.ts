import { crc32 } from 'node:zlib';
import pMap, { pMapSkip } from 'p-map';
import { counted } from '../../../common/counted.js';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { ancestorsOf, prefixOf } from '../../../common/paths.js';
import { listNames, quote } from '../../../common/quote.js';
import { createYielder } from '../../core/yielder.js';
import type { Contents, PackedFile } from '../../documents/archive/contents.js';
import { isDirectoryError, isFileError } from '../../files/name-clashes.js';
import { admit, type Scope, type Target } from '../../files/scope.js';
import { type Survey, surveyNames } from '../../files/survey.js';
import { existsError } from '../../files/writes.js';
import { isStreamed, openObject } from '../../storage/bodies.js';
import type { ObjectInfo } from '../../storage/object-store.js';
import type { PinnedObject } from '../../storage/range-reader.js';
import type { JobPlan } from '../job-store.js';
import { listedState, type Step } from '../steps.js';

export interface UnzipRequest {
  kind: 'unzip';
  from: string;
  to: string;
  overwrite: boolean;
  encoding?: string;
}

export interface UnzipDetails {
  /** The version of the ZIP or e-mail that every step reads. */
  archive: PinnedObject;
  /** The empty directories to make. */
  markers: string[];
  notes: string[];
  /** How many files an unfinished run of the same request had unpacked already. */
  present: number;
}

interface PlanOptions extends CallOptions {
  /** The same request was begun before and never finished, so a file at the target does not refuse the job. */
  mayBeHalfDone: boolean;
}

interface Arrival {
  file: PackedFile;
  path: string;
  existing?: ObjectInfo;
}

/** A survey of many more names would keep other requests waiting. */
const SURVEYED_AT_ONCE = 2000;

/** Makes every check of the names that an archive's files would get, before any is written. */
export async function planUnzip(
  scope: Scope,
  { to, overwrite }: UnzipRequest,
  archive: PinnedObject,
  { files, emptyDirectories, notes }: Contents,
  { mayBeHalfDone, signal }: PlanOptions,
): Promise<JobPlan<UnzipDetails>> {
  const pause = createYielder(signal);
  const names = [...files.map(({ name }) => name), ...emptyDirectories];
  const arrivals: Arrival[] = [];
  const markers: string[] = [];
  for (let start = 0; start < names.length; start += SURVEYED_AT_ONCE) {
    const targets = names
      .slice(start, start + SURVEYED_AT_ONCE)
      .map((name) => admit(scope, prefixOf(to) + name, 'write'));
    const keys = targets.flatMap(({ spellings }) => spellings);
    const survey = await surveyNames(scope, keys, { signal, forNewFiles: true });
    for (const [at, target] of targets.entries()) {
      const [file, { path }, existing] = [files[start + at], target, findExisting(survey, target)];
      if (file && !existing && survey.directories.has(path)) throw isDirectoryError(path);
      if (!file && existing) throw isFileError(path);
      if (existing?.key === archive.key)
        throw new AfsError('conflict', `${quote(path)} would be both replaced and read. Choose another directory.`);
      if (file) arrivals.push({ file, path, existing });
      else markers.push(path);
    }
    await pause();
  }
  if (!overwrite && !mayBeHalfDone) refuseExisting(arrivals);

  const unlessPresent = async (arrival: Arrival) => ((await isPresent(scope, arrival, signal)) ? pMapSkip : arrival);
  const needed = mayBeHalfDone ? await pMap(arrivals, unlessPresent, { concurrency: 16 }) : arrivals;
  const steps = needed.map(({ file: { size, packed }, path, existing }): Step => {
    // A step that expects no file at its target is skipped when it finds one.
    const over = existing && overwrite ? listedState(existing) : null;
    return { put: { key: existing?.key ?? path, over, size, packed } };
  });
  return { steps, details: { archive, markers, notes, present: arrivals.length - steps.length } };
}

/** Gives the file that has a name, and throws if nothing can be put there. */
function findExisting({ files, refusals }: Survey, { path, spellings }: Target): ObjectInfo | undefined {
  const refusal = refusals.get(path);
  if (refusal) throw refusal;
  const existing = spellings.map((key) => files.get(key)).find(Boolean);
  const above = existing ? undefined : ancestorsOf(path).find((parent) => files.has(parent));
  if (above) throw isFileError(above);
  return existing;
}

/** Whoever is told to set `overwrite` did not choose the names, and so must learn how much that would replace. */
function refuseExisting(arrivals: Arrival[]): void {
  const paths = arrivals.filter(({ existing }) => existing).map(({ path }) => path);
  if (paths.length === 0) return;
  if (paths.length === 1) throw existsError(paths[0] as string);
  const which = `${counted(paths.length, 'file')} that it holds already exist: ${listNames(paths.map((it) => quote(it)))}`;
  throw new AfsError('already_exists', `Nothing was unpacked. ${which}. To replace them, set overwrite to true.`);
}

async function isPresent({ store, policy }: Scope, { file, path, existing }: Arrival, signal?: AbortSignal) {
  if (existing?.size !== file.size || !policy.allows('read', path)) return false;
  const body = (await openObject(store, existing.key, { signal }))?.body;
  if (body?.length !== file.size) return false;
  let crc = 0;
  for await (const chunk of isStreamed(body) ? body.chunks() : [body]) crc = crc32(chunk, crc);
  return crc === file.packed.crc;
}
