import type { MakeLink } from '../tools/sets/share.js';
import type { ToolHost } from '../tools/tool-sets.js';
import type { RouteContext } from './route.js';
import { findServiceUrl } from './service-url.js';

export type HostContext = Pick<
  RouteContext<string, unknown, unknown, 'tenant'>,
  'caller' | 'services' | 'request' | 'platform'
>;

/** The path below which links are served. */
export const SHARED_PATH = '/v1/shared/';

/** The caller, as tools need it. A link's URL has the address that this request was sent to. */
export function toToolHost({ caller, services, request, platform }: HostContext): ToolHost & { makeLink: MakeLink } {
  const makeLink: MakeLink = async (files, asked, context) => {
    const baseUrl = findServiceUrl(services, request, platform) + SHARED_PATH;
    const order = { ...asked, baseUrl, maxAnswerBytes: platform.maxAnswerBytes };
    return (await import('../tenants/links/make.js')).makeLink(
      services.linkParts,
      { ...caller, files },
      order,
      context,
    );
  };
  return { ...caller, makeLink };
}
