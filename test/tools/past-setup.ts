import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { openService } from '../support/service.js';

/** A tenant in Paris, whose clock stands at 09:00 UTC on 1 March 2026 until the test moves it. */
export async function openPast() {
  const time = { now: Date.parse('2026-03-01T09:00:00Z') };
  const clock = () => time.now;
  const { admin } = await openService({ clock, store: new MemoryObjectStore({ clock }) });
  const api = await admin.tenant('t', { timeZone: 'Europe/Paris' });
  const call = async (name: string, args: object, headers?: Record<string, string>) =>
    (await api.tool(`file_access_${name}`, args, headers)).json;
  const passHours = (hours = 1) => {
    time.now += hours * 3_600_000;
  };
  /** Writes each content in turn, and lets an hour pass after each. */
  const writeHourly = async (path: string, ...contents: (string | Uint8Array)[]) => {
    for (const content of contents) {
      await api.write(path, content);
      passHours();
    }
  };
  return { admin, api, time, call, passHours, writeHourly };
}

/** A tool's text without its authors, whose ids are random. */
export const withoutAuthors = (text: string): string => text.replace(/, by "[^"]*"/g, '');
