// The service that the benchmark bundles and calls. It answers any message with its peak memory.
import { createApp } from '../../functions/app.js';
import { readConfig } from '../../functions/config.js';
import { listen } from '../../functions/local/listen.js';
import { silentLogger } from '../support/logger.js';

const { url } = await listen(await createApp(readConfig(process.env), { logger: silentLogger }), '127.0.0.1', 0);
process.on('message', () => process.send?.(process.resourceUsage().maxRSS / 1024));
process.on('disconnect', () => process.exit());
process.send?.(url);
