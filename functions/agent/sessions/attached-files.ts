import pMap from 'p-map';
import type { SessionTurn } from '../../../common/contract/chat.js';
import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import type { Files } from '../../file-api/files.js';
import type { Turn } from './records.js';

/** A turn's attachments under the names that they have now. One that is gone keeps the name that it was attached by. */
export async function followAttachments(
  files: Files,
  { attachments = [], attachedFiles, createdAt }: Turn,
  options: CallOptions,
): Promise<Pick<SessionTurn, 'attachments' | 'missingAttachments'>> {
  const find = (path: string, at: number) =>
    files.findPresentName(path, attachedFiles?.[at] ?? new Date(createdAt), options).catch(ignoring('forbidden'));
  const names = await pMap(attachments, find, { concurrency: 4 });
  const missing = names.flatMap((name, at) => (name === undefined ? at : []));
  return {
    attachments: attachments.map((path, at) => names[at] ?? path),
    ...(missing.length > 0 && { missingAttachments: missing }),
  };
}
