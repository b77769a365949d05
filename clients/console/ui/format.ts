import { escapeInvisible } from '../../../common/quote.js';

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

export const when = (time: string | Date): string =>
  new Date(time).toLocaleString(undefined, {
    year: new Date(time).getFullYear() === new Date().getFullYear() ? undefined : 'numeric',
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
  });

/** A name as it is: a direction character in it could make "gnp.exe" read as "exe.png". */
export const shown = escapeInvisible;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
