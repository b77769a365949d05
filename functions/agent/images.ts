import { LRUCache } from 'lru-cache';
import type { CallOptions } from '../../common/deadline.js';
import { isAfsError } from '../../common/errors.js';
import type { Files } from '../file-api/files.js';
import { digest } from '../storage/digest.js';
import { imagesIn, type Part, type SourcedImage } from '../tools/result.js';
import type { ImageRef, Message, ModelMessage } from './messages.js';

/** The most images in one request. At 1 MiB each, that is within what model servers take. */
export const MAX_SHOWN_IMAGES = 8;
/** About what an image of the largest size costs. */
export const IMAGE_TOKENS = 2000;

const identify = ({ data }: SourcedImage): string => digest(data, 16);

const notShown = (why: string): Part => ({ type: 'text', text: `[The image is not shown: ${why}.]` });

export const imageRefsIn = (messages: Message[]): ImageRef[] =>
  messages.flatMap((message) =>
    (message.role === 'user' ? [message] : (message.calls ?? [])).flatMap((it) => it.images ?? []),
  );

/**
 * Turns a tool's images into references that a session can store, and those back into images. An image that it was
 * not given itself is read from `files`, and so under the rules of the key that runs the turn.
 */
export class SessionImages {
  private readonly recent = new LRUCache<string, SourcedImage>({ max: 4 * MAX_SHOWN_IMAGES });

  constructor(private readonly files?: Files) {}

  remember(image: SourcedImage, id = identify(image)): ImageRef {
    this.recent.set(id, image);
    return { id, source: image.source };
  }

  /**
   * The messages as a model API takes them. The newest `count` images are shown, and each other is a sentence.
   * A count of 0 is for a model that takes none.
   */
  async resolve(messages: Message[], count: number, options: CallOptions): Promise<ModelMessage[]> {
    const refs = imageRefsIn(messages);
    const newest = refs.slice(Math.max(0, refs.length - count));
    const shown = new Map(await Promise.all(newest.map(async (ref) => [ref, await this.load(ref, options)] as const)));
    const leftOut = notShown(
      count === 0
        ? 'this model does not take images. Tell the user that you cannot see it'
        : `only the newest ${count} are. Read it again if you need it`,
    );
    const toParts = (text: string, images: ImageRef[] = []): Part[] => [
      ...(text ? [{ type: 'text' as const, text }] : []),
      ...images.map((ref) => shown.get(ref) ?? leftOut),
    ];
    return messages.map((message) => {
      if (message.role === 'user') return { role: 'user', parts: toParts(message.text, message.images) };
      const calls = message.calls?.map(({ result, images, ...call }) => ({ ...call, result: toParts(result, images) }));
      return { ...message, calls };
    });
  }

  private async load({ id, source, attached }: ImageRef, { signal }: CallOptions): Promise<Part> {
    const remembered = this.recent.get(id);
    if (remembered) return { ...remembered, type: 'image' };
    if (!source || !this.files)
      return notShown('it is no longer kept. Call the tool again, or ask the user for it, if you need it');
    const changed = notShown('its file has changed or is gone, or may no longer be read');
    const { page, versionId } = source;
    try {
      const path = attached ? await this.files.findPresentName(source.path, attached, { signal }) : source.path;
      if (path === undefined) return changed;
      if (!attached && (await this.files.stat(path, { versionId, signal }))?.etag !== source.etag) return changed;
      const [image] = imagesIn((await this.files.view(path, { page, versionId, extent: {}, signal })) ?? {});
      // A move gives the same bytes another ETag, on disk and under KMS.
      if (!image || (image.source?.etag !== source.etag && identify(image) !== id)) return changed;
      this.recent.set(id, image);
      return { ...image, type: 'image' };
    } catch (error) {
      if (!isAfsError(error) || signal?.aborted) throw error;
      return error.code === 'unavailable' ? notShown('storage failed. Read it again if you need it') : changed;
    }
  }
}
