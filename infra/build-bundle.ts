import { relative } from 'node:path';
import { formatBytes } from '../common/limits.js';
import { buildBundle } from './bundle.js';
import { BUNDLE_FOLDER } from './bundle-folder.js';

const outputs = Object.values((await buildBundle()).outputs);
const bytes = outputs.reduce((sum, output) => sum + output.bytes, 0);
console.log(`Bundled ${outputs.length} files, ${formatBytes(bytes)} in all, into ${relative('.', BUNDLE_FOLDER)}`);
