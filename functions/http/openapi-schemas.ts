import { z } from 'zod';
import * as batch from '../../common/contract/batch.js';
import * as chat from '../../common/contract/chat.js';
import * as common from '../../common/contract/common.js';
import * as drafts from '../../common/contract/drafts.js';
import * as files from '../../common/contract/files.js';
import * as history from '../../common/contract/history.js';
import * as links from '../../common/contract/links.js';
import * as retrieve from '../../common/contract/retrieve.js';
import * as search from '../../common/contract/search.js';
import * as tenants from '../../common/contract/tenants.js';
import * as tools from '../../common/contract/tools.js';
import * as transfers from '../../common/contract/transfers.js';
import * as usage from '../../common/contract/usage.js';
import * as worker from '../../common/contract/worker.js';

/** The document's `components.schemas`. */
export type NamedSchemas = Record<string, object>;

/** An object that the contract exports is named for its export: `fileEntry` is `FileEntry`. */
const NAMES = new Map<unknown, string>(
  [batch, chat, common, drafts, files, history, links, retrieve, search, tenants, tools, transfers, usage, worker]
    .flatMap((module) => Object.entries<unknown>(module))
    .filter(([, value]) => value instanceof z.ZodObject || value instanceof z.ZodDiscriminatedUnion)
    .map(([name, schema]) => [schema, name.charAt(0).toUpperCase() + name.slice(1)]),
);

/** A JSON Schema. If `named` is given, each part that has a name moves there and leaves a reference behind. */
export function toJsonSchema(schema: z.ZodType, io: 'input' | 'output', named?: NamedSchemas) {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io,
    override: ({ zodSchema, jsonSchema }) => {
      // An answer may gain fields in a later release.
      if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      const name = NAMES.get(zodSchema);
      if (!named || !name) return;
      named[name] = { ...jsonSchema };
      for (const keyword of Object.keys(jsonSchema)) delete jsonSchema[keyword];
      jsonSchema.$ref = `#/components/schemas/${name}`;
    },
  });
  return rest;
}
