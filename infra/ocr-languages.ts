import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Code, LayerVersion } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import {
  DEFAULT_LANGUAGE,
  findInstalledData,
  getDataFileName,
  parseLanguages,
} from '../functions/documents/ocr/languages.js';

/** A layer with the data of the languages that the bundle lacks, from their installed packages. It may not be needed. */
export function createLanguageLayers(scope: Construct, languages?: string[]): LayerVersion[] {
  const codes = parseLanguages(languages).filter((code) => code !== DEFAULT_LANGUAGE);
  if (codes.length === 0) return [];
  const files = codes.map((code) => ({ from: findInstalledData(code), name: getDataFileName(code) }));
  const folder = mkdtempSync(join(tmpdir(), 'afs-ocr-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  for (const { from, name } of files) copyFileSync(from, join(folder, name));
  return [
    new LayerVersion(scope, 'OcrLanguages', {
      code: Code.fromAsset(folder),
      description: `OCR data: ${codes.join(', ')}`,
    }),
  ];
}
