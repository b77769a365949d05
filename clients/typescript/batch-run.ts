import type { BatchDeleteResult } from '../../common/contract/batch.js';
import { AfsError, isAfsError, type Progress } from '../../common/errors.js';

/** How one file of many ended: with `error`, or else with the other fields. `path` is as it was given. */
export type FileResult<Fields = object> = { path: string } & (
  | (Fields & { error?: undefined })
  | ({ [Name in keyof Fields]?: undefined } & { error: AfsError })
);

/** A file, with its place among those that the caller gave. */
export interface Numbered {
  index: number;
  path: string;
}

/** Each request is a job that has many files in hand, so a few keep storage busy. */
const REQUESTS_AT_ONCE = 4;

/** The failures that the next request would meet too. */
const isGeneral = (error: AfsError): boolean => error.transient || error.code === 'unauthorized';

/** One call's requests, and the result of each of its files. */
export class BatchRun<Fields> {
  readonly results: FileResult<Fields>[] = [];
  private done = 0;
  private failure?: AfsError;

  constructor(
    private readonly total: number,
    private readonly onProgress?: (progress: Progress) => void,
  ) {}

  succeed({ index, path }: Numbered, fields: Fields): void {
    this.results[index] = { ...fields, path };
    this.done++;
  }

  fail({ index, path }: Numbered, error: AfsError): void {
    this.results[index] = { path, error };
    this.done++;
  }

  /** Takes a file's part of an answer. */
  settle(file: Numbered, { error }: BatchDeleteResult, fields: Fields): void {
    if (error) this.fail(file, new AfsError(error.code, error.message));
    else this.succeed(file, fields);
  }

  /**
   * Sends each group, a few at a time. A request's failure becomes that of each of its files, so that the results of
   * the others are not lost. If it is the service or the key that has failed, no more are sent.
   */
  async send<File extends Numbered>(groups: File[][], request: (group: File[]) => Promise<void>): Promise<void> {
    const queue = groups.values();
    const work = async () => {
      for (const group of queue) {
        const error = this.failure ?? (await request(group).catch((thrown) => this.note(thrown)));
        if (error) for (const file of group) this.fail(file, error);
        this.onProgress?.({ done: this.done, total: this.total });
      }
    };
    await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work));
  }

  private note(error: unknown): AfsError {
    if (!isAfsError(error)) throw error;
    if (isGeneral(error)) {
      const code = error.code === 'outcome_unknown' ? 'unavailable' : error.code;
      this.failure ??= new AfsError(code, `It was not sent, since an earlier request failed. ${error.message}`, error);
    }
    return error;
  }
}

/** Cuts files into groups of at most `count`, which weigh at most `bytes` unless one file alone does. */
export function groupFiles<File>(files: File[], count: number, bytes = 0, weigh = (_: File) => 0): File[][] {
  const groups: File[][] = [];
  let weight = 0;
  for (const file of files) {
    const last = groups.at(-1);
    weight += weigh(file);
    if (last && last.length < count && weight <= bytes) last.push(file);
    else {
      groups.push([file]);
      weight = weigh(file);
    }
  }
  return groups;
}
