import type { CompletionMessage } from '../../../common/contract/completions.js';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { MAX_SHOWN_IMAGES, type SessionImages } from '../../agent/images.js';
import type { ImageRef } from '../../agent/messages.js';
import { convertInThread } from '../../documents/converter.js';
import { digest } from '../../storage/digest.js';

const DATA_URL = /^data:[^,]{0,200};base64,/i;

/** Checks and scales an image as is done for a stored one. */
async function imageIn(url: string, name: string, options: CallOptions) {
  const bytes = Buffer.from(url.replace(DATA_URL, ''), 'base64');
  const { image, refusal } = await convertInThread({ bytes, name, view: 'image' }, options);
  if (!image) throw new AfsError(refusal?.code ?? 'invalid_request', refusal?.message ?? `${name} is no image.`);
  return { mediaType: image.mediaType, data: Buffer.from(image.bytes).toString('base64') };
}

function imagePartsOf({ content }: CompletionMessage) {
  const parts = Array.isArray(content) ? content : [];
  return parts.flatMap((part, at) => (part.type === 'image_url' ? { at, url: part.image_url.url } : []));
}

const idOf = (url: string): string => digest(url, 16);

/** What a session stores of a message's images. Each request of a turn brings the images themselves again. */
export function toImageRefs(message: CompletionMessage): ImageRef[] | undefined {
  const refs = imagePartsOf(message).map(({ url }) => ({ id: idOf(url) }));
  return refs.length > 0 ? refs : undefined;
}

/** Gives `images` those that a model will be shown. Older ones are not decoded. */
export async function loadImages(messages: CompletionMessage[], images: SessionImages, options: CallOptions) {
  const found = messages.flatMap((message, index) =>
    imagePartsOf(message).map(({ at, url }) => ({ name: `messages.${index}.content.${at}`, url })),
  );
  // Passing the URL on would only have the model's server fetch it, from inside the operator's network.
  const remote = found.find(({ url }) => !DATA_URL.test(url));
  if (remote) {
    throw new AfsError(
      'invalid_request',
      `The image at ${remote.name} must be a data URL, such as "data:image/png;base64,...". The service fetches no URL.`,
    );
  }
  for (const { name, url } of found.slice(-MAX_SHOWN_IMAGES))
    images.remember(await imageIn(url, name, options), idOf(url));
}
