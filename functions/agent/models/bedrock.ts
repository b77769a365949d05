import {
  BedrockRuntimeClient,
  BedrockRuntimeServiceException,
  ConverseCommand,
  ConverseStreamCommand,
} from '@aws-sdk/client-bedrock-runtime';
import { quote } from '../../../common/quote.js';
import { BedrockReply } from './bedrock-reply.js';
import { converseRequest } from './bedrock-request.js';
import { Fallbacks } from './fallbacks.js';
import {
  type Model,
  type ModelReply,
  type ModelRequest,
  type ModelSettings,
  originOf,
  type ReplyOptions,
} from './model.js';
import { ModelError, modelError, withoutAccountIds } from './model-error.js';
import { unlessStalled } from './stall-guard.js';

/** Bedrock has no call that says what a model supports, so each is offered everything until it refuses. */
const FALLBACKS = {
  noMessageCache: { when: /messages.*cachePoint/ },
  noCache: { when: /cachePoint|prompt caching/i },
  noStream: { when: /streaming/i },
  noReasoning: { when: /reasoning.?content|\bsignature\b/i, once: true },
};

type BedrockFallbacks = ReadonlySet<keyof typeof FALLBACKS>;

/** The status that each of these is treated as. Inside a stream they have none, and some have one that misleads. */
const STATUSES: Record<string, number> = {
  ValidationException: 400,
  ThrottlingException: 429,
  ServiceQuotaExceededException: 429,
  InternalServerException: 500,
  ModelErrorException: 502,
  ModelStreamErrorException: 502,
  ServiceUnavailableException: 503,
};

function explain(error: unknown): ModelError {
  const { name, message } = error as Error;
  if (name === 'CredentialsProviderError' || /^Region (is missing|not accepted)/.test(message)) {
    return new ModelError(
      'refused',
      'The service has no AWS credentials, or no valid AWS_REGION, with which to call Bedrock.',
    );
  }
  if (!(error instanceof BedrockRuntimeServiceException)) {
    return new ModelError(
      'transient',
      'The connection to Bedrock failed. If it goes on, the operator must check AWS_REGION.',
    );
  }
  const status = STATUSES[name] ?? error.$metadata?.httpStatusCode;
  if (status !== 401 && status !== 403) return modelError({ status, body: { message } }, undefined);
  // A refused signature is quoted with the session's token, so only a denial's words are passed on.
  const detail = name === 'AccessDeniedException' ? withoutAccountIds(message) : name;
  const advice = "The operator must check the service's AWS credentials, and their access to the model.";
  return new ModelError('refused', `Bedrock refused the service (${status}): ${quote(detail, 400)}. ${advice}`, detail);
}

/** Amazon Bedrock's Converse API. The SDK finds the credentials, the region and the endpoint in its usual places. */
export class BedrockModel implements Model {
  // Retries are made for every API alike, within the turn's time.
  private readonly client = new BedrockRuntimeClient({ maxAttempts: 1 });
  private readonly fallbacks = new Fallbacks(FALLBACKS);

  constructor(
    private readonly settings: ModelSettings,
    private readonly name: string,
  ) {}

  reply(request: ModelRequest, options: ReplyOptions): Promise<ModelReply> {
    return this.fallbacks.reply(request, (plainer, uses) => this.send(plainer, uses, options));
  }

  private send(request: ModelRequest, uses: BedrockFallbacks, { signal, onText }: ReplyOptions) {
    const { stream, maxOutputTokens, idleMs } = this.settings;
    const origin = originOf('bedrock', this.name);
    const input = converseRequest(request, {
      modelId: this.name,
      maxTokens: maxOutputTokens,
      origin: uses.has('noReasoning') ? undefined : origin,
      cache: { instructions: !uses.has('noCache'), messages: !uses.has('noCache') && !uses.has('noMessageCache') },
    });
    const reply = new BedrockReply(onText);
    return unlessStalled({ idleMs, signal, explain }, async (abortSignal, heard) => {
      if (stream && !uses.has('noStream')) {
        const answer = await this.client.send(new ConverseStreamCommand(input), { abortSignal });
        for await (const event of answer.stream ?? []) {
          abortSignal.throwIfAborted();
          heard();
          reply.addEvent(event);
        }
      } else reply.addWhole(await this.client.send(new ConverseCommand(input), { abortSignal }));
      return reply.finish(origin);
    });
  }
}
