import { type App, Validations } from 'aws-cdk-lib';
import { Bucket, type IBucket } from 'aws-cdk-lib/aws-s3';
import { AwsSolutionsChecks } from 'cdk-nag';
import type { Construct } from 'constructs';
import { TENANT_KINDS } from '../../functions/tenants/layout.js';
import { modelsBehindProfiles } from '../bedrock-access.js';
import { resolveRetention } from '../lifecycle-rules.js';
import type { Settings } from './settings.js';
import type { AgentFileStoreStack } from './stack.js';

/** Makes the synth fail on any finding of cdk-nag's AWS Solutions rules but these. */
export function addChecks(app: App, { service }: AgentFileStoreStack, settings: Settings): void {
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  const accept = (scope: Construct, rule: string, reason: string) =>
    Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
  const { api, adminKey, functionRole, tenantRole, bucket } = service;

  const ownLog = "The function logs each request. The gateway's logs need a role that is set for the whole account.";
  accept(api, 'APIG1', ownLog);
  accept(api, 'APIG6', ownLog);
  accept(api, 'APIG2', 'The function validates each request against the schema of its route.');
  accept(api, 'APIG4', 'The function checks the key, token or JWT itself, before it reads a body.');
  accept(api, 'COG4', 'Any OIDC issuer can be used, Cognito among them; the function checks its JWTs.');
  accept(service.handler, 'L1', 'The tests run on Node 24, so the function does too.');
  if (!settings.webAclArn) accept(api, 'APIG3', 'A web ACL costs a monthly fee, so it is an option: webAclArn.');
  accept(
    adminKey,
    'SMG4',
    "A schedule would break the operator's own copies. A new value takes effect with no deploy.",
  );

  if (service.rateTable)
    accept(service.rateTable, 'DDB3', 'It holds counts for one minute, so there is nothing to restore.');

  const model = settings.model ? { name: settings.model, api: 'bedrock' as const } : undefined;
  for (const id of modelsBehindProfiles({ model, environment: settings.environment })) {
    const finding = `IAM5[Resource::arn:<AWS::Partition>:bedrock:*::foundation-model/${id}]`;
    accept(
      functionRole,
      finding,
      "AWS chooses a profile's regions. A condition allows only calls through the profile.",
    );
  }

  const prefix = `${findingName(bucket)}/${resolveRetention(settings).prefix}`;
  accept(functionRole, `IAM5[Resource::${prefix}control/*]`, 'There is one record for each tenant, key and token.');
  if (service.worker) {
    accept(service.worker.handler, 'L1', 'It runs the same code as the function.');
    accept(service.worker.scanQueue, 'SQS3', 'The next search asks again for any scan that is still unread.');
    accept(service.worker.role, `IAM5[Resource::${prefix}control/tenants/*]`, 'There is one record for each tenant.');
  }
  for (const kind of TENANT_KINDS) {
    accept(tenantRole, `IAM5[Resource::${prefix}${kind}/*]`, 'A session policy narrows each session to one tenant.');
  }
}

/** The bucket's ARN as cdk-nag writes it in a finding. */
function findingName(bucket: IBucket): string {
  if (!(bucket instanceof Bucket)) return `arn:<AWS::Partition>:s3:::${bucket.bucketName}`;
  return `<${bucket.stack.resolve(bucket.bucketArn)['Fn::GetAtt'].join('.')}>`;
}
