import { type Duration, Stack } from 'aws-cdk-lib';
import {
  EndpointType,
  LambdaIntegration,
  ResponseTransferMode,
  ResponseType,
  RestApi,
  SecurityPolicy,
} from 'aws-cdk-lib/aws-apigateway';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { ARecord, RecordTarget } from 'aws-cdk-lib/aws-route53';
import { ApiGateway } from 'aws-cdk-lib/aws-route53-targets';
import { CfnWebACLAssociation } from 'aws-cdk-lib/aws-wafv2';
import type { Construct } from 'constructs';
import type { ErrorCode } from '../common/errors.js';
import { STATUS_OF } from '../functions/http/errors.js';
import { routeGroups } from '../functions/http/route-table.js';
import type { AgentFileStoreServiceProps } from './service-props.js';

/** What the gateway answers by itself, in the service's own form. */
const GATEWAY_ERRORS: [ResponseType, ErrorCode, string][] = [
  [ResponseType.MISSING_AUTHENTICATION_TOKEN, 'not_found', 'There is no such route. /openapi.json lists them.'],
  [ResponseType.THROTTLED, 'quota_exceeded', 'The service is getting too many requests. Try again shortly.'],
  [ResponseType.REQUEST_TOO_LARGE, 'too_large', 'The request is too large. Send a large file with POST /v1/uploads.'],
  [ResponseType.WAF_FILTERED, 'forbidden', 'The firewall refused the request. Ask the operator.'],
  [ResponseType.DEFAULT_4XX, 'invalid_request', 'The gateway refused the request. Check its URL and its headers.'],
  [
    ResponseType.DEFAULT_5XX,
    'outcome_unknown',
    'The function gave no answer. Repeat the request with the same Idempotency-Key, or read before you write again.',
  ],
];

/**
 * The route table's roots, and every path above them. The function thus answers unknown paths too, which the gateway
 * would refuse with a 403, having taken the Bearer header for a bad AWS signature.
 */
const EVERY_ROOT = routeGroups
  .flatMap((group) => group.roots)
  .flatMap((root) => root.split('/').map((_, index, names) => names.slice(0, index + 1).join('/')));

/** Lets a page read the gateway's own errors. The gateway cannot choose among origins, and these bodies are fixed text. */
const CORS_HEADERS = { 'Access-Control-Allow-Origin': "'*'", 'Access-Control-Expose-Headers': "'Retry-After'" };

function addGatewayErrors(api: RestApi, corsOrigins: string[]): void {
  for (const [type, code, message] of GATEWAY_ERRORS) {
    api.addGatewayResponse(type.responseType, {
      type,
      // The default for 4xx stands for many errors, and each keeps its own status.
      statusCode: type === ResponseType.DEFAULT_4XX ? undefined : String(STATUS_OF[code]),
      templates: { 'application/json': JSON.stringify({ error: { code, message } }) },
      responseHeaders: {
        ...(corsOrigins.length > 0 && CORS_HEADERS),
        ...(type === ResponseType.THROTTLED && { 'Retry-After': "'1'" }),
      },
    });
  }
}

export function createRestApi(
  scope: Construct,
  handler: IFunction,
  timeout: Duration,
  props: AgentFileStoreServiceProps,
) {
  const { domain, throttle, webAclArn, corsOrigins = [], routeRoots = EVERY_ROOT } = props;
  const api = new RestApi(scope, 'Api', {
    restApiName: `${Stack.of(scope).stackName}-${scope.node.id}`,
    // An edge endpoint drops a stream that is quiet for 30 seconds.
    endpointTypes: [EndpointType.REGIONAL],
    binaryMediaTypes: ['*/*'],
    // That role is a setting of the whole account, which one stack must not take over.
    cloudWatchRole: false,
    deployOptions: { throttlingRateLimit: throttle?.rate ?? 200, throttlingBurstLimit: throttle?.burst ?? 400 },
    domainName: domain && {
      domainName: domain.name,
      certificate: domain.certificate,
      basePath: domain.basePath,
      securityPolicy: SecurityPolicy.TLS_1_2,
    },
  });
  api.node.tryRemoveChild('Endpoint');

  const integration = new LambdaIntegration(handler, {
    responseTransferMode: ResponseTransferMode.STREAM,
    timeout,
    // A statement for each method would outgrow the function's resource policy.
    scopePermissionToMethod: false,
  });
  for (const root of new Set(routeRoots.map((path) => path.replace(/\/$/, '')))) {
    const resource = api.root.resourceForPath(root || '/');
    resource.addMethod('ANY', integration);
    resource.addResource('{proxy+}').addMethod('ANY', integration);
  }
  addGatewayErrors(api, corsOrigins);

  if (webAclArn) new CfnWebACLAssociation(scope, 'Firewall', { webAclArn, resourceArn: api.deploymentStage.stageArn });
  if (domain?.hostedZone) {
    const target = RecordTarget.fromAlias(new ApiGateway(api));
    new ARecord(scope, 'DomainRecord', { zone: domain.hostedZone, recordName: `${domain.name}.`, target });
  }
  return api;
}
