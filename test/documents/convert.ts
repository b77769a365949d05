import { documentText } from '../../functions/documents/convert.js';

/** A document's lines, without the empty ones. It has no name, so its bytes alone decide its kind. */
export const linesIn = async (bytes: Uint8Array): Promise<string[]> =>
  (await documentText(bytes, 'upload')).split('\n').filter(Boolean);

export const CHINESE = '本合同自双方签字之日起生效';
export const ARABIC = 'لا يجوز إنهاء العقد خلال السنة';
