import type { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { Secret } from '../../common/environment.js';
import { AfsError } from '../../common/errors.js';
import { tryParseJson } from '../../common/parse-json.js';
import { type Clock, systemClock } from '../core/clock.js';
import { RecordCache } from '../tenants/record-cache.js';

const TIMEOUT_MS = 10_000;

/** The AWS console stores a secret as a JSON object unless told otherwise. One with a single value means that value. */
function unwrap(text: string): string {
  const values = text.startsWith('{') ? Object.values(tryParseJson(text, {}) as object) : [];
  return values.length === 1 && typeof values[0] === 'string' ? values[0].trim() : text;
}

/** A secret in Secrets Manager, as it was at most 30 seconds ago. */
export function storedSecret(SecretId: string, clock: Clock = systemClock): Secret {
  const cache = new RecordCache<string>(clock);
  let client: SecretsManagerClient | undefined;
  const read = async (): Promise<string> => {
    const { SecretsManagerClient, GetSecretValueCommand } = await import('./secrets-manager.js');
    client ??= new SecretsManagerClient();
    try {
      const abortSignal = AbortSignal.timeout(TIMEOUT_MS);
      const { SecretString = '' } = await client.send(new GetSecretValueCommand({ SecretId }), { abortSignal });
      return unwrap(SecretString.trim());
    } catch (cause) {
      const message = "The service could not read one of its secrets. Try again; the operator's log has the detail.";
      throw new AfsError('unavailable', message, { cause });
    }
  };
  return async () => (await cache.get(SecretId, read)) || undefined;
}
