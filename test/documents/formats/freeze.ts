// Makes the files in test/fixtures/formats/ again. It needs LibreOffice: npx tsx test/documents/formats/freeze.ts
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { convertWithLibreOffice } from './libreoffice.js';
import { FROZEN_FOLDER, makeContract, makePrices, makeTalk } from './samples.js';
import { makeWhiteSlides, makeWhiteText } from './white-samples.js';

const folder = mkdtempSync(join(tmpdir(), 'afs-formats-'));
for (const [source, bytes, formats] of [
  ['contract.odt', makeContract(), ['doc', 'rtf']],
  ['prices.ods', makePrices(), ['xls']],
  ['talk.odp', makeTalk(), ['ppt']],
  ['white.odt', makeWhiteText(), ['doc']],
  ['white-on-blue.odt', makeWhiteText('#102060'), ['doc']],
  ['white.odp', makeWhiteSlides(), ['ppt']],
] as const) {
  writeFileSync(join(folder, source), bytes);
  for (const format of formats) {
    const name = source.replace(/\w+$/, format);
    convertWithLibreOffice([join(folder, source)], format, folder);
    writeFileSync(join(FROZEN_FOLDER, `${name}.gz`), gzipSync(readFileSync(join(folder, name))));
  }
}
rmSync(folder, { recursive: true });
