import { relative } from 'node:path';
import type { Environment } from '../../common/environment.js';
import { isAfsError } from '../../common/errors.js';
import { describeError } from '../core/log.js';
import { type LocalServer, startLocalServer } from './local-server.js';

function greeting({ url, keys, keysPath, keyStatus }: LocalServer): string {
  const file = relative('.', keysPath).startsWith('..') ? keysPath : relative('.', keysPath);
  const start = `Agent File Store is listening on ${url}\nIts keys are in ${file}\n`;
  const afs = process.env.npm_lifecycle_event === 'start' ? 'npm run afs --' : 'afs';
  if (keyStatus === 'suspended') {
    return `${start}\nThe tenant "${keys.tenant}" is suspended, so its keys are refused. Its files are kept. To resume it:\n  ${afs} tenants resume ${keys.tenant}\n`;
  }
  if (keys.key === '')
    return `${start}\nThe tenant "${keys.tenant}" was erased, so it has no key. A start will make it again once its id is free.\nIf the erase was cut short, finish it first:\n  ${afs} tenants erase ${keys.tenant} --yes\n`;
  if (keyStatus === 'ended')
    return `${start}\nThe tenant key there no longer works. Delete the file and start again to get new keys.\n`;
  return `${start}
Open the console:
  ${url}/console#key=${keys.key}

Save a file:
  curl -X PUT -H "Authorization: Bearer ${keys.key}" --data-binary "Hello world!" ${url}/v1/files/hello.txt
`;
}

/** Runs the local server until it is told to stop. A second signal ends it at once. */
export async function runLocalServer(env: Environment): Promise<void> {
  try {
    const server = await startLocalServer({ AFS_LOG_LEVEL: 'info', ...env });
    console.log(greeting(server));
    const stop = () => {
      setTimeout(() => console.log('Waiting for running requests and chat turns. Press Ctrl-C to end them now.'), 1000);
      return server.close().then(() => process.exit(0));
    };
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, stop);
  } catch (error) {
    const plain = isAfsError(error) && (error.code === 'invalid_request' || !error.cause);
    console.error(`Agent File Store did not start. ${plain ? error.message : describeError(error)}`);
    process.exitCode = 1;
  }
}
