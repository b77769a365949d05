import { isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { prefixOf } from '../../../common/paths.js';
import type { Client } from '../../typescript/index.js';
import { newChangeSet } from '../history/change-set-ids.js';
import { messageOf } from '../ui/format.js';
import { Observable } from '../ui/observable.js';
import type { Picked } from './picked-files.js';
import { fetchWithProgress } from './progress-fetch.js';

export interface Upload {
  path: string;
  file: File;
  changeSet: string;
  sent: number;
  status: 'waiting' | 'sending' | 'done' | 'exists' | 'failed';
  overwrite?: boolean;
  /** The same path was chosen again while this one was being sent. */
  isOutdated?: boolean;
  problem?: string;
}

const AT_ONCE = 4;
/** Small files share a request once this many wait. Fewer go one by one, which shows each one's progress. */
const FEWEST_TOGETHER = 16;
const MOST_TOGETHER = 100;

/** The uploads that go with the first of those that are ready. */
function pickNext(ready: Upload[]): Upload[] {
  const changeSet = ready[0]?.changeSet;
  const small = ready.filter((upload) => upload.changeSet === changeSet && upload.file.size <= LIMITS.batchFileBytes);
  return small.length < FEWEST_TOGETHER ? ready.slice(0, 1) : small.slice(0, MOST_TOGETHER);
}

export const isPending = ({ status }: Upload) => status === 'waiting' || status === 'sending';

function describeFailure(error: unknown, { size }: File): string {
  const unanswered = size > LIMITS.requestBodyBytes && isAfsError(error, 'outcome_unknown');
  const advice = ` A file over 4 MiB goes straight to the bucket, whose CORS rule must allow PUT from ${location.origin}.`;
  return messageOf(error) + (unanswered ? advice : '');
}

/** Sends files a few at a time. None replaces a file until the user says so, and of one path the last chosen wins. */
export class Uploads {
  readonly list = new Observable<Upload[]>([]);
  /** The groups of uploads that are on their way. */
  private readonly sending = new Set<Upload[]>();
  private stop = new AbortController();

  constructor(private readonly workspace: { client: Client; changed(...paths: string[]): void }) {}

  /** Those that are not stored yet, whether they wait for the line or for the user. */
  get unfinished(): Upload[] {
    return this.list.value.filter(({ status, isOutdated }) => status !== 'done' && !isOutdated);
  }

  add(directory: string, picked: Picked[]): void {
    const changeSet = newChangeSet();
    const fresh = new Map<string, Upload>();
    for (const { name, file } of picked) {
      const path = (prefixOf(directory) + name).normalize('NFC');
      fresh.set(path, { path, file, changeSet, sent: 0, status: 'waiting' });
    }
    const earlier = this.list.value.some(isPending) ? this.list.value : this.unfinished;
    for (const upload of earlier) upload.isOutdated ||= fresh.has(upload.path);
    // One that is being sent may land even if it is cancelled, so it runs to its end before the new one starts.
    const kept = earlier.filter(({ isOutdated, status }) => !isOutdated || status === 'sending');
    this.list.value = [...kept, ...fresh.values()];
    this.advance();
  }

  skip(uploads: Upload[]): void {
    const skipped = new Set(uploads);
    this.list.set(this.list.value.filter((upload) => !skipped.has(upload)));
  }

  retry(uploads: Upload[]): void {
    for (const upload of uploads) {
      upload.overwrite ||= upload.status === 'exists';
      Object.assign(upload, { status: 'waiting', sent: 0 });
    }
    this.advance();
  }

  clear(): void {
    this.list.set([]);
    this.sending.clear();
    this.stop.abort();
    this.stop = new AbortController();
  }

  private advance(): void {
    const uploads = this.list.value;
    const busy = new Set(uploads.flatMap(({ status, path }) => (status === 'sending' ? [path] : [])));
    while (this.sending.size < AT_ONCE) {
      const group = pickNext(uploads.filter(({ status, path }) => status === 'waiting' && !busy.has(path)));
      if (group.length === 0) break;
      void this.send(group);
    }
    this.list.set(uploads);
  }

  private async send(group: Upload[]): Promise<void> {
    for (const upload of group) upload.status = 'sending';
    this.sending.add(group);
    const errors = await this.store(group).catch((error) => group.map(() => error));
    this.sending.delete(group);
    for (const [at, upload] of group.entries()) this.finish(upload, errors[at]);
    this.advance();
    const uploads = this.list.value;
    if (!uploads.some(isPending))
      this.workspace.changed(...uploads.flatMap((it) => (it.status === 'done' ? [it.path] : [])));
  }

  /** Gives the error of each file that was refused. */
  private async store(group: Upload[]): Promise<unknown[]> {
    const { client } = this.workspace;
    const [first] = group as [Upload];
    const options = { changeSet: first.changeSet, signal: this.stop.signal };
    if (group.length > 1) {
      const files = group.map(({ path, file, overwrite = false }) => ({ path, content: file, overwrite }));
      return (await client.files.writeMany(files, options)).map(({ error }) => error);
    }
    const fetch = fetchWithProgress((sent) => {
      first.sent = sent;
      this.list.set(this.list.value);
    });
    await client
      .with({ fetch })
      .files.write(first.path, first.file, { ...options, overwrite: first.overwrite ?? false });
    return [];
  }

  private finish(upload: Upload, error: unknown): void {
    const { path, file } = upload;
    upload.status = error ? (isAfsError(error, 'already_exists') ? 'exists' : 'failed') : 'done';
    if (error) upload.problem = describeFailure(error, file);
    upload.sent = file.size;
    if (!upload.isOutdated) return;
    this.skip([upload]);
    // A later upload of this path may replace the file without asking, since it is the user's own upload.
    for (const later of this.list.value) if (later.path === path) later.overwrite = upload.status === 'done';
  }
}
