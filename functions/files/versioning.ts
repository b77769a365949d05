import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Scope } from './scope.js';

export async function requireVersioning(scope: Scope, options: CallOptions): Promise<void> {
  if (await scope.store.keepsVersions(options)) return;
  throw new AfsError(
    'invalid_request',
    'The bucket does not have versioning on, so it keeps no old versions and nothing can be undone. ' +
      'The operator can turn versioning on; history starts from then.',
  );
}

export const goneError = (key: string): AfsError =>
  new AfsError(
    'not_found',
    `That version of ${quote(key)} is gone: it was purged, or is older than versions are kept.`,
  );
