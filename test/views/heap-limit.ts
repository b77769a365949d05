// Prints the refusal of a conversion that has too little memory. A test runs it under Node's heap flags.
import { convertInThread } from '../../functions/documents/converter.js';
import { largeSheet } from './samples.js';

const input = { bytes: largeSheet(), name: 'a.xlsx', view: 'text' } as const;
console.log((await convertInThread(input, {}, { workMs: 60_000, heapMiB: 24 })).refusal?.message);
