import { mkdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { AfsError } from '../../../common/errors.js';
import { toAfsError } from '../failure.js';
import type { Report } from './carry-out.js';
import { EMPTY_DIRECTORY, type Ledger } from './ledger.js';
import { readLocalFile } from './local-file.js';
import { inspect } from './local-path.js';
import { moveFile, type Trash } from './trash.js';
import { walkFolder } from './walk-folder.js';

/**
 * Moves what a pull has removed back to its folder, and replaces nothing. The ledger learns of each file again, so that
 * a push still knows that it was deleted in the service.
 */
export async function putBack(trash: Trash, ledger: Ledger, dryRun: boolean) {
  const { folder } = trash.sides;
  const held = await walkFolder({ folder: trash.files, excluded: () => undefined });
  const restored: string[] = [];
  const failed: Report['failed'] = [];
  const fail = (path: string, error: unknown) => {
    const { code, message } = toAfsError(error);
    failed.push({ path, code, message });
  };
  const putFileBack = async (path: string, stats: Stats) => {
    const file = join(trash.files, path);
    const { sha256, executable } = await readLocalFile(file);
    if (inspect(folder, path)) throw new AfsError('conflict', 'Something else has its name now. Move that away.');
    if (!dryRun && !moveFile(file, join(folder, path), stats))
      throw new AfsError('conflict', 'It changed in the trash while it was being moved. Try again.');
    ledger.files.set(path, { etag: '', sha256, executableHere: executable, executableThere: executable });
    restored.push(path);
  };
  const putDirectoryBack = async (path: string) => {
    if (inspect(folder, path)?.isDirectory()) return;
    if (!dryRun) mkdirSync(join(folder, path), { recursive: true });
    ledger.files.set(`${path}/`, EMPTY_DIRECTORY);
    restored.push(`${path}/`);
  };
  for (const { path, error } of held.failed) fail(path, error);
  for (const [path, stats] of held.files) await putFileBack(path, stats).catch((error) => fail(path, error));
  for (const path of held.emptyDirectories) await putDirectoryBack(path).catch((error) => fail(`${path}/`, error));
  if (!dryRun && failed.length === 0) trash.erase();
  return { restored: restored.sort(), failed };
}
