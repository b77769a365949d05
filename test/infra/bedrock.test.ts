import { Template } from 'aws-cdk-lib/assertions';
import { expect, test } from 'vitest';
import { createCdkApp } from '../../infra/app/app.js';
import { inferModelApi } from '../../infra/bedrock-access.js';
import { scratchFolder } from '../support/backends.js';
import { bundleFolder } from '../support/builds.js';

const bundle = await bundleFolder();
const appWith = (context) => createCdkApp({}, { outdir: scratchFolder(), bundleFolder: bundle, context });
const PSEUDO = { 'AWS::Partition': 'aws', 'AWS::Region': 'REGION', 'AWS::AccountId': 'ACCOUNT' };
const textOf = (value) => value['Fn::Join']?.[1].map(textOf).join('') ?? PSEUDO[value.Ref] ?? value;
const OWN_PROFILE = 'arn:aws:bedrock:us-east-1:111122223333:application-inference-profile/abc';

test("a model's id alone gives a chat with no secret, a grant of just the named models, and no finding of cdk-nag", () => {
  const others = ['amazon.nova-pro-v1:0', 'global.anthropic.claude-opus-4-6-v1', OWN_PROFILE];
  const { app, stack } = appWith({ model: 'eu.deepseek.v3.2', environment: { AFS_MODELS: others.join(', ') } });
  const template = Template.fromJSON(app.synth().getStackArtifact(stack.artifactId).template);
  const functions = Object.values(template.findResources('AWS::Lambda::Function'));
  const variables = functions.map(({ Properties }) => Properties.Environment?.Variables).find((it) => it?.OPENAI_MODEL);
  expect([variables.AFS_MODEL_API, variables.AFS_MODEL_KEY_SECRET]).toEqual(['bedrock', undefined]);

  const grants = Object.entries(template.findResources('AWS::IAM::Policy')).flatMap(([id, { Properties }]) =>
    Properties.PolicyDocument.Statement.filter(({ Action }) => /bedrock/.test(Action)).flatMap(
      ({ Action, Resource, Condition }) => {
        expect([id, Action]).toEqual([
          expect.stringContaining('FunctionRole'),
          ['bedrock:InvokeModel', 'bedrock:InvokeModelWithResponseStream'],
        ]);
        const through = Condition ? ` through ${textOf(Condition.StringEquals['bedrock:InferenceProfileArn'])}` : '';
        return [Resource].flat().map((arn) => textOf(arn) + through);
      },
    ),
  );
  const profile = (id) => `arn:aws:bedrock:REGION:ACCOUNT:inference-profile/${id}`;
  const anywhere = (id) => `arn:aws:bedrock:*::foundation-model/${id}`;
  expect(grants.sort()).toEqual(
    [
      profile('eu.deepseek.v3.2'),
      `${anywhere('deepseek.v3.2')} through ${profile('eu.deepseek.v3.2')}`,
      'arn:aws:bedrock:REGION::foundation-model/amazon.nova-pro-v1:0',
      profile(others[1]),
      `${anywhere('anthropic.claude-opus-4-6-v1')} through ${profile(others[1])}`,
      OWN_PROFILE,
      `${anywhere('*')} through ${OWN_PROFILE}`,
    ].sort(),
  );
});

test("another server's model is not taken for Bedrock's", () => {
  const models = [
    { name: 'gpt-5.1' },
    { name: 'llama3.1:8b' },
    { name: 'openai.gpt-oss-20b-1:0', baseUrl: 'https://a/v1' },
  ];
  expect(models.map(inferModelApi)).toEqual([undefined, undefined, undefined]);
});

test.each([
  [{ model: 'anthropic.*' }, 'cannot be granted'],
  [{ model: 'arn:aws:bedrock:us-east-1::foundation-model/*' }, 'cannot be granted'],
  [{ model: 'amazon.nova-pro-v1:0', environment: { AFS_MODELS: 'gpt-5' } }, '"gpt-5" cannot be granted'],
  [{ model: 'amazon.nova-pro-v1:0', modelSecret: 'key' }, "Leave out the model's URL and secret"],
])('%j stops the synth', (context, words) => {
  expect(() => appWith({ modelApi: 'bedrock', ...context })).toThrow(words);
});
