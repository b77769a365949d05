import type { BatchDeleteResult } from '../../../common/contract/batch.js';
import { AfsError, isAboutRequest, isAfsError, type Progress } from '../../../common/errors.js';
import { normalizePath, repeatedPathError } from '../../../common/paths.js';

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

/** The files of one request. */
export type Group<File> = [File, ...File[]];

/** Each request is a job that has many files in hand, so a few keep storage busy. */
const REQUESTS_AT_ONCE = 4;

/** One call's requests, and the result of each of its files. */
export class BatchRun<Fields> {
  private readonly results: FileResult<Fields>[] = [];
  private done = 0;
  /** The first error of a whole request. */
  private requestError?: AfsError;
  /** The error of each file that is still to go, once no more are sent. */
  private notSent?: AfsError;

  constructor(
    private readonly total: number,
    private readonly onProgress?: (progress: Progress) => void,
  ) {}

  /** Numbers the files, and refuses those with a bad path. With `once`, it also refuses a path that comes again. */
  admit<File extends { path: string }>(files: File[], { once }: { once: boolean }) {
    const names = new Set<string>();
    return files.flatMap((file, index) => {
      try {
        const name = normalizePath(file.path);
        if (once && names.has(name)) throw repeatedPathError(file.path);
        names.add(name);
        return [{ ...file, index, name }];
      } catch (error) {
        if (!isAfsError(error)) throw error;
        this.fail({ index, path: file.path }, error);
        return [];
      }
    });
  }

  /** Gives a file its result: `fields`, unless its part of the answer has an error. */
  settle(file: Numbered, fields: Fields, { error }: Pick<BatchDeleteResult, 'error'> = {}): void {
    if (error) this.fail(file, new AfsError(error.code, error.message));
    else this.record(file, { path: file.path, ...fields });
  }

  fail(file: Numbered, error: AfsError): void {
    this.record(file, { path: file.path, error });
  }

  /**
   * Sends each group, a few at a time. A request's failure becomes that of each of its files, so that the results of
   * the others are not lost. If it is the service or the key that has failed, no more are sent.
   */
  async send<File extends Numbered>(groups: Group<File>[], request: (group: Group<File>) => Promise<void>) {
    const queue = groups.values();
    const work = async () => {
      for (const group of queue) {
        const error = this.notSent ?? (await request(group).catch((thrown) => this.note(thrown)));
        if (error) for (const file of group) this.fail(file, error);
        this.onProgress?.({ done: this.done, total: this.total });
      }
    };
    await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work));
  }

  /** Settles a file that has a request of its own. A refusal is then the file's, as it would be in a batch. */
  async settleAlone(file: Numbered, request: Promise<Fields>): Promise<void> {
    try {
      this.settle(file, await request);
    } catch (error) {
      if (!isAfsError(error) || error.transient || isAboutRequest(error)) throw error;
      this.fail(file, error);
    }
  }

  /** Gives the results. If a request has failed and no file has succeeded, there is nothing to lose, so it throws. */
  finish(): FileResult<Fields>[] {
    const errors = this.results.map(({ error }) => error);
    if (!this.requestError || errors.includes(undefined)) return this.results;
    // Any other code would promise that nothing was changed.
    throw errors.find((error) => error?.code === 'outcome_unknown') ?? this.requestError;
  }

  private record({ index }: Numbered, result: FileResult<Fields>): void {
    if (this.results[index]) return;
    this.results[index] = result;
    this.done++;
  }

  private note(error: unknown): AfsError {
    if (!isAfsError(error)) throw error;
    this.requestError ??= error;
    if (error.transient || error.code === 'unauthorized') {
      const { transient, retryAfterSeconds } = error;
      const code = error.code === 'outcome_unknown' ? 'unavailable' : error.code;
      const message = `It was not sent, since an earlier request failed. ${error.message}`;
      this.notSent ??= new AfsError(code, message, { cause: error, transient, retryAfterSeconds });
    }
    return error;
  }
}
