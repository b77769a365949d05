import { z } from 'zod';
import { timestamp } from './common.js';

/** A write of this file, at a tenant's top, asks the worker for a sign of life. */
export const WORKER_CHECK_PATH = '.afs-worker-check';

export const workerAnswer = z.object({
  enabled: z.boolean().describe('False if the worker is switched off.'),
  seenAt: timestamp.optional().describe(`When it last handled a write of this tenant's ${WORKER_CHECK_PATH}.`),
});

export type WorkerAnswer = z.infer<typeof workerAnswer>;
