import { App } from 'aws-cdk-lib';
import type { Environment } from '../../common/environment.js';
import { addChecks } from './checks.js';
import { readSettings } from './settings.js';
import { AgentFileStoreStack } from './stack.js';

/** Here rather than in cdk.json, so that a synth with and without the CDK's command gives the same template. */
const FLAGS = {
  '@aws-cdk/core:validateAgainstDefaultRules': true,
  '@aws-cdk/aws-s3:serverAccessLogsUseBucketPolicy': true,
};

interface AppOptions {
  outdir: string;
  bundleFolder?: string;
  context?: Record<string, unknown>;
}

/** The app that `cdk deploy` runs. It looks nothing up, so it synthesizes with no account and no network. */
export function createCdkApp(env: Environment, { outdir, bundleFolder, context }: AppOptions) {
  const app = new App({ outdir, autoSynth: false, context: { ...FLAGS, ...context } });
  const settings = readSettings(app, env);
  const stack = new AgentFileStoreStack(app, settings, bundleFolder);
  addChecks(app, stack, settings);
  return { app, stack };
}
