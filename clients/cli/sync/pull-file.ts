import { createHash } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  fchmodSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileEntry } from '../../../common/contract/files.js';
import { AfsError } from '../../../common/errors.js';
import { isExecutableMode, withExecutableBit } from '../../../common/file-mode.js';
import { randomId } from '../../../common/ids.js';
import { withScratch } from '../local-content.js';
import type { Batch } from './batch.js';
import { isOnlyInDraft, markOwn, markPulled } from './drafted.js';
import { markOwnBit } from './drafted-bit.js';
import type { Agreement } from './ledger.js';
import { describeState, hasExecutableBit, readLocalFile } from './local-file.js';
import { inspect } from './local-path.js';
import type { Outcome, Pairing } from './plan.js';
import { RemoteFile } from './remote-file.js';

/** One file of a pull. `before` is what stood at its path in the folder when its turn came. */
export class FilePull {
  private readonly file: string;
  private readonly remote: RemoteFile;
  private readonly agreed?: Agreement;

  constructor(
    private readonly pairing: Pairing,
    batch: Batch,
    private readonly path: string,
    private readonly entry: FileEntry,
    private readonly before?: Stats,
  ) {
    this.file = join(pairing.folder, path);
    this.remote = new RemoteFile(pairing, batch, path, entry);
    this.agreed = pairing.ledger.files.get(path);
  }

  async run(): Promise<Outcome> {
    const { pairing, before, agreed } = this;
    if (before) {
      const local = await readLocalFile(this.file);
      if (await this.remote.holds(local)) return this.pullBit(before);
      // The service keeps versions and this disk does not, so only bytes that the service has held are replaced.
      if (!pairing.force && agreed?.sha256 !== local.sha256) {
        throw new AfsError('conflict', 'The file here has changes that were not pushed. Add --force to replace it.');
      }
      if (!pairing.force && (await isOnlyInDraft(pairing, this.path))) {
        const cause = 'The file here was pushed to a draft, and no version in the service is the same.';
        throw new AfsError('conflict', `${cause} Add --force to replace it.`);
      }
    }
    if (!pairing.dryRun) await this.download();
    return before ? 'updated' : 'created';
  }

  /** The bytes are the same on both sides, so only the executable bit may be left to copy. */
  private async pullBit(before: Stats): Promise<Outcome> {
    const content = await this.remote.identify();
    const executable = await this.remote.isExecutable();
    const mode = this.chooseMode(before, executable);
    const changes = mode !== (before.mode & 0o777);
    if (changes && !this.pairing.dryRun) {
      this.requireUntouched();
      chmodSync(this.file, mode);
    }
    const drafted = markOwn(this.pairing, this.agreed, { size: before.size, sha256: content.sha256 });
    this.agree({ ...content, drafted }, executable, changes ? lstatSync(this.file) : before);
    return changes ? 'updated' : 'unchanged';
  }

  /** The file takes its place whole or not at all. */
  private async download(): Promise<void> {
    const { file, before } = this;
    mkdirSync(dirname(file), { recursive: true });
    const { etag, executable = false, body } = await this.remote.open();
    const scratch = join(dirname(file), `.afs-${randomId()}.part`);
    await withScratch(scratch, async () => {
      const hash = createHash('sha256');
      // The umask has its say in the mode of a new file.
      const descriptor = openSync(scratch, 'wx', before ? 0o600 : executable ? 0o777 : 0o666);
      const write = (chunk: Uint8Array) => {
        hash.update(chunk);
        writeFileSync(descriptor, chunk);
      };
      try {
        if (body instanceof Uint8Array) write(body);
        else for await (const chunk of body) write(chunk);
        if (before) fchmodSync(descriptor, this.chooseMode(before, executable));
      } finally {
        closeSync(descriptor);
      }
      this.requireUntouched();
      renameSync(scratch, file);
      const now = lstatSync(file);
      const drafted = markPulled(this.pairing, this.agreed, now.size);
      this.agree({ etag, sha256: hash.digest('hex'), drafted }, executable, now);
    });
  }

  /** The service's bit is taken if it has changed there. Otherwise a change to it here stands, and a push sends it. */
  private takesBit(executable: boolean): boolean {
    return !this.before || executable !== (this.agreed?.executableThere ?? false) || (executable && this.pairing.force);
  }

  private chooseMode({ mode }: Stats, executable: boolean): number {
    const applies = hasExecutableBit() && this.takesBit(executable);
    return applies ? withExecutableBit(mode, executable, process.umask()) : mode & 0o777;
  }

  /** This also catches two names that are one file on a disk that ignores case. */
  private requireUntouched(): void {
    if (describeState(inspect(this.pairing.folder, this.path)) === describeState(this.before)) return;
    throw new AfsError('conflict', 'It changed here during the pull, and was left alone.');
  }

  private agree(content: Pick<Agreement, 'etag' | 'sha256' | 'drafted'>, executableThere: boolean, now: Stats): void {
    const here = isExecutableMode(now.mode);
    const isSynced = this.takesBit(executableThere) || here === executableThere;
    const agreedHere = this.agreed?.executableHere ?? false;
    const executableHere = isSynced ? here : agreedHere;
    const isOwn = here !== agreedHere && this.before !== undefined && isExecutableMode(this.before.mode) === here;
    const bits = { here, there: executableThere, isOwn };
    this.pairing.ledger.files.set(this.path, {
      ...content,
      executableHere,
      executableThere,
      modifiedAt: this.remote.settledTime,
      draftedBit: markOwnBit(this.pairing, this.agreed, bits, this.entry.modifiedAt),
    });
  }
}
