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

export const isPending = ({ status }: Upload) => status === 'waiting' || status === 'sending';

function describeFailure(error: unknown, { size }: File): string {
  const unanswered = size > LIMITS.requestBodyBytes && isAfsError(error, 'outcome_unknown');
  const advice = ` A file over 4 MiB goes straight to the bucket, whose CORS rule must allow PUT from ${location.origin}.`;
  return messageOf(error) + (unanswered ? advice : '');
}

/** Sends files a few at a time. None replaces a file until the user says so, and of one path the last chosen wins. */
export class Uploads {
  readonly list = new Observable<Upload[]>([]);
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
    this.stop.abort();
    this.stop = new AbortController();
  }

  private advance(): void {
    const uploads = this.list.value;
    const busy = new Set(uploads.flatMap(({ status, path }) => (status === 'sending' ? [path] : [])));
    const ready = uploads.filter(({ status, path }) => status === 'waiting' && !busy.has(path));
    for (const upload of ready.slice(0, AT_ONCE - busy.size)) void this.send(upload);
    this.list.set(uploads);
  }

  private async send(upload: Upload): Promise<void> {
    const { path, file, changeSet, overwrite = false } = upload;
    upload.status = 'sending';
    const fetch = fetchWithProgress((sent) => {
      upload.sent = sent;
      this.list.set(this.list.value);
    });
    try {
      await this.workspace.client
        .with({ fetch })
        .files.write(path, file, { overwrite, changeSet, signal: this.stop.signal });
      upload.status = 'done';
    } catch (error) {
      upload.status = isAfsError(error, 'already_exists') ? 'exists' : 'failed';
      upload.problem = describeFailure(error, file);
    }
    upload.sent = file.size;
    if (upload.isOutdated) {
      this.skip([upload]);
      // A later upload of this path may replace the file without asking, since it is the user's own upload.
      for (const later of this.list.value) if (later.path === path) later.overwrite = upload.status === 'done';
    }
    this.advance();
    const uploads = this.list.value;
    if (!uploads.some(isPending))
      this.workspace.changed(...uploads.flatMap((it) => (it.status === 'done' ? [it.path] : [])));
  }
}
