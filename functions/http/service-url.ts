import type { Platform, Services } from './services.js';

/** The service's address as this caller knows it. It only tells a client where to look, and no check rests on it. */
export function findServiceUrl(
  { publicUrl }: Pick<Services, 'publicUrl'>,
  request: Request,
  { basePath = '' }: Platform = {},
): string {
  return publicUrl ?? new URL(request.url).origin + basePath;
}
