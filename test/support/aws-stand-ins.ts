import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';

export interface StandIn {
  url: string;
  close(): void;
}

export async function serveOnLoopback(listener: RequestListener): Promise<StandIn> {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Credentials from MinIO's own STS, which MinIO holds to `Policy`. It has no roles, and ignores the ARN. */
export async function minioSession(endpoint: string, Policy: string) {
  const input = { RoleArn: 'arn:aws:iam::123456789012:role/any', RoleSessionName: 'test', Policy };
  const { Credentials } = await new STSClient({ endpoint }).send(new AssumeRoleCommand(input));
  const { AccessKeyId = '', SecretAccessKey = '', SessionToken = '' } = Credentials ?? {};
  return { AccessKeyId, SecretAccessKey, SessionToken };
}

/** STS and Secrets Manager. `asked` hears of each call as IAM would see it. */
export function startStsAndSecrets(
  minio: string,
  secrets: Record<string, string>,
  asked: (action: string, resource: string) => void,
): Promise<StandIn> {
  return serveOnLoopback(async (request, response) => {
    const body = await text(request);
    const target = request.headers['x-amz-target']?.toString();
    if (target) {
      const { SecretId } = JSON.parse(body);
      asked(target.replace('.', ':'), SecretId);
      const SecretString = secrets[SecretId];
      response.writeHead(SecretString === undefined ? 400 : 200, { 'content-type': 'application/x-amz-json-1.1' });
      response.end(
        JSON.stringify(SecretString === undefined ? { __type: 'ResourceNotFoundException' } : { SecretString }),
      );
      return;
    }
    const form = new URLSearchParams(body);
    asked(`sts:${form.get('Action')}`, form.get('RoleArn') ?? '');
    const session = await minioSession(minio, form.get('Policy') ?? '');
    const fields = Object.entries(session).map(([name, value]) => `<${name}>${value}</${name}>`);
    response.end(
      `<AssumeRoleResponse><AssumeRoleResult><Credentials>${fields.join('')}</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
    );
  });
}

/** Takes `SendMessage`, whose answer the SDK checks against the message. */
export const startSqs = (sent: (body: string) => void): Promise<StandIn> =>
  serveOnLoopback(async (request, response) => {
    const { MessageBody } = JSON.parse(await text(request));
    sent(MessageBody);
    response.writeHead(200, { 'content-type': 'application/x-amz-json-1.0' });
    response.end(JSON.stringify({ MessageId: '1', MD5OfMessageBody: hash('md5', MessageBody) }));
  });
