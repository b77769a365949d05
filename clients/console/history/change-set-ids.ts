import { randomId } from '../../../common/ids.js';

const PREFIX = 'console-';

/** Each action in the console is a change set of its own, so History lists it and can undo it. */
export const newChangeSet = (): string => PREFIX + randomId();

export const isFromConsole = (id: string): boolean => id.startsWith(PREFIX);
