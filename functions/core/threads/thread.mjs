// Starts a worker thread when the project runs from its TypeScript source. A build has `functions/thread.ts` in its place.
import { register } from 'tsx/esm/api';

register();
await import('../../thread.js');
