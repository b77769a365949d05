import { App, CfnParameter, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { expect, it } from 'vitest';
import { AgentFileStoreService, type AgentFileStoreServiceProps } from '../../infra/index.js';
import { scratchFolder } from '../support/backends.js';
import { bundleFolder } from '../support/builds.js';

const bundle = await bundleFolder();

function construct(props: (stack: Stack) => AgentFileStoreServiceProps): Stack {
  const stack = new Stack(new App({ outdir: scratchFolder() }), 'Test');
  new AgentFileStoreService(stack, 'Service', { bundleFolder: bundle, ...props(stack) });
  return stack;
}

const plain = Template.fromStack(construct(() => ({})));

const propertiesOf = (template: Template, type: string) =>
  Object.values(template.findResources(`AWS::ApiGateway::${type}`)).map(({ Properties }) => Properties);

it('passes every path to the function, so that an unknown one gets our 404', () => {
  const resources = Object.entries(plain.findResources('AWS::ApiGateway::Resource'));
  const named = resources.filter(([, { Properties }]) => Properties.PathPart !== '{proxy+}');
  const proxies = resources.filter(([, { Properties }]) => Properties.PathPart === '{proxy+}');
  // `undefined` stands for the root, which is no resource of the template's own.
  const parents = [undefined, ...named.map(([id]) => id)];
  expect(new Set(proxies.map(([, { Properties }]) => Properties.ParentId.Ref))).toEqual(new Set(parents));
  expect(new Set(propertiesOf(plain, 'Method').map(({ ResourceId }) => ResourceId.Ref))).toEqual(
    new Set([undefined, ...resources.map(([id]) => id)]),
  );
});

it("gives all of the gateway's own errors CORS headers, if any origin is allowed", () => {
  const header = (name: string) => `gatewayresponse.header.${name}`;
  const open = construct(() => ({ corsOrigins: ['https://a.example.com', 'https://b.example.com'] }));
  const responses = propertiesOf(Template.fromStack(open), 'GatewayResponse');
  for (const { ResponseParameters } of responses) {
    expect(ResponseParameters).toMatchObject({
      [header('Access-Control-Allow-Origin')]: "'*'",
      [header('Access-Control-Expose-Headers')]: "'Retry-After'",
    });
  }
  const statuses = new Map(responses.map(({ ResponseType, StatusCode }) => [ResponseType, StatusCode]));
  expect([...statuses]).toEqual(
    expect.arrayContaining([
      ['DEFAULT_4XX', undefined],
      ['DEFAULT_5XX', '503'],
    ]),
  );
  expect(JSON.stringify(propertiesOf(plain, 'GatewayResponse'))).not.toContain('Access-Control');
});

it.each(['x'.repeat(65), '文件', 'a*', 'a b', 'a/../b'])(
  'refuses the prefix %s, also beside a setting that is known only at deployment',
  (prefix) => {
    const issuerOf = (stack: Stack) => new CfnParameter(stack, 'Issuer').valueAsString;
    expect(() => construct(() => ({ prefix }))).toThrow('prefix must be');
    expect(() =>
      construct((stack) => ({ prefix, oidc: { issuer: issuerOf(stack), audiences: ['web'], tenantClaim: 'sub' } })),
    ).toThrow('prefix must be');
  },
);

it('takes the longest prefix, and passes OAuth scopes on', () => {
  const oidc = { issuer: 'https://id.example.com', audiences: ['web'], tenantClaim: 'sub', scopes: ['a', 'b'] };
  Template.fromStack(construct(() => ({ prefix: `${'x'.repeat(64)}/`, oidc }))).hasResourceProperties(
    'AWS::Lambda::Function',
    { Environment: { Variables: { AFS_OIDC_SCOPES: 'a,b' } } },
  );
});
