// Converts the given files with our converters.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { isAfsError } from '../../../common/errors.js';
import { documentText } from '../../../functions/documents/convert.js';
import { timeConversions } from './timing.js';

await timeConversions(async (path) => {
  try {
    return { text: await documentText(readFileSync(path), basename(path)) };
  } catch (error) {
    if (!isAfsError(error)) throw error;
    return { error: error.message };
  }
});
