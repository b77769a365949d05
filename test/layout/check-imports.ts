import { readSources, violationsIn } from './import-rules.js';

const violations = violationsIn(readSources('common', 'functions', 'clients'));
console.log(violations.join('\n') || 'Imports run one way.');
process.exitCode = violations.length > 0 ? 1 : 0;
