import { parentPort, workerData } from 'node:worker_threads';
import { installModel } from './chat-clients.js';
import { runRound } from './round.js';
import { takeOverTime } from './virtual-time.js';

/* Runs rounds in a thread of its own, since it takes over the clock. */

takeOverTime();
installModel();

for (const seed of workerData.seeds) {
  const { events, ...report } = await runRound(seed, workerData.operations);
  parentPort.postMessage({ ...report, events: report.violation || workerData.withEvents ? events : [] });
}
