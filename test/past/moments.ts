import { setTimeout } from 'node:timers/promises';

/** A time that lies clearly between what came before and what comes next, even by a disk's coarse clock. */
export async function mark(): Promise<number> {
  await setTimeout(15);
  const time = Date.now();
  await setTimeout(15);
  return time;
}

export const markAsText = async (): Promise<string> => new Date(await mark()).toISOString();
