import { Stack, Token } from 'aws-cdk-lib';
import { PolicyStatement, type Role } from 'aws-cdk-lib/aws-iam';
import type { ModelApi } from '../functions/agent/models/apis.js';
import type { AgentFileStoreServiceProps, ModelProps } from './service-props.js';

type Props = Pick<AgentFileStoreServiceProps, 'model' | 'environment'>;

/** Converse is allowed by the first, and ConverseStream by the second. */
const ACTIONS = ['bedrock:InvokeModel', 'bedrock:InvokeModelWithResponseStream'];

/** A maker and a model, such as `amazon.nova-pro-v1:0`, perhaps after a geography. */
const MODEL_ID = /^[a-z][a-z\d-]*\.[a-z][\w.:-]*$/;
const MODEL_ARN = /^arn:[^:]+:bedrock:[^:]*:[^:]*:([a-z-]+)\/([^*?]+)$/;
/** What makes a model's id that of an inference profile, which sends each call to one of several regions. */
const GEOGRAPHY = /^(global|apac|us-gov|[a-z]{2})\./;

/** A Bedrock model's id, given with no server and no key, can mean only Bedrock. */
export function inferModelApi(model: ModelProps | undefined): ModelApi | undefined {
  if (!model || model.api || model.baseUrl || model.apiKeySecret) return model?.api;
  return MODEL_ID.test(model.name) || MODEL_ARN.test(model.name) ? 'bedrock' : undefined;
}

function namedModels({ model, environment }: Props): string[] {
  if (!model || inferModelApi(model) !== 'bedrock') return [];
  const others = (environment?.AFS_MODELS ?? '').split(',').map((name) => name.trim());
  return [...new Set([model.name, ...others.filter(Boolean)])];
}

/** The model that an inference profile calls. The ARN of an application's own profile does not say, so that gives `*`. */
function modelBehind(name: string): string | undefined {
  const [, kind, id = name] = MODEL_ARN.exec(name) ?? [];
  if (kind === 'application-inference-profile') return '*';
  return GEOGRAPHY.test(id) ? id.replace(GEOGRAPHY, '') : undefined;
}

/** The models that are granted in every region, each only through its profile. */
export const modelsBehindProfiles = (props: Props): string[] =>
  namedModels(props).flatMap((name) => modelBehind(name) ?? []);

function buildArn({ partition, region, account }: Stack, name: string): string {
  if (MODEL_ARN.test(name)) return name;
  if (!MODEL_ID.test(name)) {
    const given = Token.isUnresolved(name) ? 'A name that is known only at deployment' : JSON.stringify(name);
    throw new Error(
      `${given} cannot be granted as a Bedrock model. Give an id such as us.amazon.nova-pro-v1:0, or an ARN in which the kind of resource is spelled out.`,
    );
  }
  const resource = GEOGRAPHY.test(name) ? `${account}:inference-profile` : ':foundation-model';
  return `arn:${partition}:bedrock:${region}:${resource}/${name}`;
}

/** Lets the role call the default model and those in `AFS_MODELS`, if chat uses Bedrock, and no others. */
export function grantBedrockModels(role: Role, props: Props): void {
  const { model } = props;
  if (model?.api === 'bedrock' && (model.baseUrl || model.apiKeySecret)) {
    throw new Error("Bedrock is called with the function's own role. Leave out the model's URL and secret.");
  }
  const stack = Stack.of(role);
  for (const name of namedModels(props)) {
    const arn = buildArn(stack, name);
    role.addToPrincipalPolicy(new PolicyStatement({ actions: ACTIONS, resources: [arn] }));
    const behind = modelBehind(name);
    if (!behind) continue;
    // AWS chooses a profile's regions, and a global profile also asks for the model with no region.
    const resources = [`arn:${stack.partition}:bedrock:*::foundation-model/${behind}`];
    const conditions = { StringEquals: { 'bedrock:InferenceProfileArn': arn } };
    role.addToPrincipalPolicy(new PolicyStatement({ actions: ACTIONS, resources, conditions }));
  }
}
