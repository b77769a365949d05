import type { SearchAnswer } from '../../../common/contract/search.js';
import { sleep } from '../../../common/deadline.js';
import { quote } from '../../../common/quote.js';
import type { Patient } from './check.js';
import { expectStatus } from './connection.js';
import { buildPdf } from './search-checks.js';

const LINE = 'The doctor has seen this page';
const POLL_MS = 500;
const OCR_OFF = 'OCR is switched off, so scans and photos are not searched.';

/**
 * Has the service draw a page, and stores that picture as a scan. Only a search then asks for it, so its text must come
 * from the worker, where there is one.
 */
export async function checkScan({ tenant: { api } }: Patient, waitMs = 60_000): Promise<string | undefined> {
  await api.write('original.pdf', buildPdf(LINE));
  const page = { fileName: 'original.pdf', page: 1 };
  const { images } = await api.json<{ images?: { data: string }[] }>('POST', '/v1/tools/file_access_read', page);
  if (!images?.[0]) throw new Error("A PDF's page was not drawn.");
  await api.write('scans/page.png', Buffer.from(images[0].data, 'base64'));
  const search = () => api.json<SearchAnswer>('POST', '/v1/search', { pattern: LINE, directory: 'scans' });
  let answer = await search();
  for (const deadline = Date.now() + waitMs; answer.unreadPages && Date.now() < deadline; answer = await search())
    await sleep(POLL_MS);
  if (answer.results.length > 0) return undefined;
  if (answer.unreadPages) {
    throw new Error(`The worker did not read it within ${waitMs / 1000} s. Look at its log and at its queue of scans.`);
  }
  const reply = await api.send('GET', '/v1/text/scans/page.png');
  if (reply.bytes.includes('OCR is off')) return OCR_OFF;
  const text = expectStatus(reply, "A scan's text", 200).bytes.toString();
  // Languages of another script cannot read this page.
  if (text.includes('(Read by OCR.)')) return `It was read as ${quote(text)}. Is English among the OCR languages?`;
  throw new Error(`Its text came as ${quote(text)}.`);
}
