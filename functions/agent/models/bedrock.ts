import {
  BedrockRuntimeClient,
  BedrockRuntimeServiceException,
  ConverseCommand,
  ConverseStreamCommand,
} from '@aws-sdk/client-bedrock-runtime';
import { quote } from '../../../common/quote.js';
import { BedrockReply } from './bedrock-reply.js';
import { converseRequest } from './bedrock-request.js';
import { withFallbacks } from './fallbacks.js';
import { type Model, type ModelSettings, originOf } from './model.js';
import { ModelError, modelError, withoutAccountIds } from './model-error.js';
import { unlessStalled } from './stall-guard.js';

/** Bedrock has no call that says what a model supports, so each is offered everything until it refuses. */
const FALLBACKS = {
  noMessageCache: { when: /messages.*cachePoint/ },
  noCache: { when: /cachePoint|prompt caching/i },
  noStream: { when: /streaming/i },
  noReasoning: { when: /reasoning.?content|\bsignature\b/i, once: true },
};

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
export function bedrockModel(settings: ModelSettings, name: string): Model {
  const { stream, maxOutputTokens, idleMs } = settings;
  const origin = originOf('bedrock', name);
  // Retries are made for every API alike, within the turn's time.
  const client = new BedrockRuntimeClient({ maxAttempts: 1 });
  return withFallbacks(FALLBACKS, (request, { signal, onText }, uses) => {
    const input = converseRequest(request, {
      modelId: name,
      maxTokens: maxOutputTokens,
      origin: uses.has('noReasoning') ? undefined : origin,
      cache: { instructions: !uses.has('noCache'), messages: !uses.has('noCache') && !uses.has('noMessageCache') },
    });
    const reply = new BedrockReply(onText);
    return unlessStalled({ idleMs, signal, explain }, async (abortSignal, heard) => {
      if (stream && !uses.has('noStream')) {
        const answer = await client.send(new ConverseStreamCommand(input), { abortSignal });
        for await (const event of answer.stream ?? []) {
          abortSignal.throwIfAborted();
          heard();
          reply.addEvent(event);
        }
      } else reply.addWhole(await client.send(new ConverseCommand(input), { abortSignal }));
      return reply.finish(origin);
    });
  });
}
