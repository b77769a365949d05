import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** Has LibreOffice save files in `folder`. `filter` is an extension, with any options after a colon. */
export function convertWithLibreOffice(paths: string[], filter: string, folder: string, scratch = folder): void {
  const profile = `-env:UserInstallation=${pathToFileURL(join(scratch, 'profile'))}`;
  execFileSync('soffice', [profile, '--headless', '--convert-to', filter, '--outdir', folder, ...paths], {
    stdio: 'ignore',
  });
}
