import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Client as Client2, StreamableHTTPClientTransport as Transport2 } from '@modelcontextprotocol/client';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as Transport1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { readConfig } from '../../functions/config.js';
import { listen } from '../../functions/local/listen.js';
import { Api } from '../support/api.js';
import { sendThrough } from '../support/gateway.js';
import { spawnLambda } from '../support/lambda.js';
import { freePort } from '../support/processes.js';
import { openService } from '../support/service.js';

const METADATA = '/.well-known/oauth-protected-resource';
const { privateKey, publicKey } = await generateKeyPair('ES256');

/** An issuer with a client that is registered already. Its code is the PKCE challenge, and `aud` is the resource asked for. */
const issuerServer = createServer(async (request, response) => {
  const send = (body: object) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
  if (request.url === '/pool/.well-known/openid-configuration') {
    return send({
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
      response_types_supported: ['code'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['ES256'],
      code_challenge_methods_supported: ['S256'],
    });
  }
  if (request.url === '/pool/keys') return send({ keys: [await exportJWK(publicKey)] });
  if (request.url !== '/pool/token') return response.writeHead(404).end();
  const form = new URLSearchParams(await text(request));
  if (
    createHash('sha256')
      .update(String(form.get('code_verifier')))
      .digest('base64url') !== form.get('code')
  )
    return response.writeHead(400).end();
  const claims = { iss: issuer, aud: String(form.get('resource')), sub: 'ann', org: 'acme' };
  const jwt = new SignJWT(claims).setProtectedHeader({ alg: 'ES256' }).setExpirationTime('10m');
  return send({ token_type: 'Bearer', access_token: await jwt.sign(privateKey) });
});
await once(issuerServer.listen(0, '127.0.0.1'), 'listening');
const issuer: string = `http://127.0.0.1:${(issuerServer.address() as AddressInfo).port}/pool`;
afterAll(() => void issuerServer.close());

const env = {
  AFS_OIDC_ISSUER: issuer,
  AFS_OIDC_AUDIENCE: 'files-api',
  AFS_OIDC_TENANT_CLAIM: 'org',
  AFS_OIDC_SCOPES: 'openid,files/use',
};

/** What a connector remembers while its user signs in. */
function newConnector() {
  const saved = Object.create(null);
  const redirectUrl = 'http://127.0.0.1:9/callback';
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl] },
    clientInformation: () => ({ client_id: 'connector' }),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void Object.assign(saved, { tokens }),
    redirectToAuthorization: (signInUrl) => void Object.assign(saved, { signInUrl }),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void Object.assign(saved, { verifier }),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(saved, { discovery }),
  };
  return { saved, authProvider };
}

/** API Gateway renames this header, so a client must find the metadata by its well-known path. */
const withoutChallenge: typeof fetch = async (url, init) => {
  const answer = await fetch(url, init);
  const response = new Response(answer.body, answer);
  response.headers.delete('www-authenticate');
  return response;
};

describe.each([
  { name: 'the 1.x client', Client: Client1, Transport: Transport1 },
  { name: 'the 2.x client', Client: Client2, Transport: Transport2 },
])('$name', ({ Client, Transport }) => {
  it.each([
    ['the 401', fetch],
    ['the well-known path', withoutChallenge],
  ])('finds the issuer by %s, signs in, and writes a file', async (_, fetch) => {
    const port = await freePort();
    const resource = `http://127.0.0.1:${port}/mcp`;
    const { app, admin } = await openService({ env: { ...env, AFS_OIDC_AUDIENCE: resource } });
    const server = await listen(app, '127.0.0.1', port);
    onTestFinished(() => server.close());
    const { saved, authProvider } = newConnector();
    const transport = () => new Transport(new URL(`${resource}?toolset=files`), { authProvider, fetch });

    const first = transport();
    await expect(new Client({ name: 'test', version: '1' }).connect(first)).rejects.toThrow(/unauthorized/i);
    const asked = Object.fromEntries(saved.signInUrl.searchParams);
    expect(saved.signInUrl.href.split('?')[0]).toBe(`${issuer}/authorize`);
    expect(asked).toMatchObject({ resource, scope: 'openid files/use' });
    await first.finishAuth(asked.code_challenge);

    const client = new Client({ name: 'test', version: '1' });
    await client.connect(transport());
    await client.callTool({ name: 'file_access_write', arguments: { fileName: 'a.txt', content: 'signed in' } });
    await client.close();
    expect((await (await admin.issue('acme')).read('a.txt')).text).toBe('signed in');
  });
});

it("names the gateway's host and base path, and takes the operator's URL over them", async () => {
  const lambda = await spawnLambda(env);
  onTestFinished(() => lambda.stop());
  const behindGateway = new Api(sendThrough(lambda.invoke, '/store'), undefined);
  const { admin } = await openService({ env: { ...env, AFS_PUBLIC_URL: 'https://files.example.com/' } });
  for (const [api, url] of [
    [behindGateway, 'https://api.example.com/store'],
    [admin.as(undefined), 'https://files.example.com'],
  ] as const) {
    expect((await api.get(METADATA)).json).toMatchObject({ resource: url, authorization_servers: [issuer] });
    expect((await api.get(`${METADATA}/mcp`)).json.resource).toBe(`${url}/mcp`);
    expect((await api.post('/mcp', {})).headers.get('www-authenticate')).toBe(
      `Bearer resource_metadata="${url}${METADATA}/mcp", scope="openid files/use"`,
    );
  }
});

it('offers no sign-in without an issuer', async () => {
  const api = (await openService()).admin.as(undefined);
  expect((await api.get(`${METADATA}/mcp`)).code).toBe('not_found');
  expect((await api.post('/mcp', {})).headers.get('www-authenticate')).toBe('Bearer');
});

it.each([
  ['AFS_OIDC_SCOPES', 'a"b'],
  ['AFS_PUBLIC_URL', 'files.example.com'],
  ['AFS_PUBLIC_URL', 'https://files.example.com/?a'],
])('refuses %s=%s', (name, value) => expect(() => readConfig({ ...env, [name]: value })).toThrow(name));
