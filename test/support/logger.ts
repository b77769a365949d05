import { atLevel, consoleLogger } from '../../functions/core/log.js';

export const silentLogger = atLevel(consoleLogger, 'silent');
