import { z } from 'zod';
import type { AgentFileStore, SearchFilesOptions, SearchSummary } from '../../../common/contract/agent-file-store.js';
import { AfsError, ignoring } from '../../../common/errors.js';
import { kindByName } from '../../../common/file-kinds.js';
import { LIMITS } from '../../../common/limits.js';
import { normalizePath } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import { LayeredAgentFileStore } from '../../file-api/agent-file-store.js';
import { checkSourceOverwrite } from '../../files/views/source-guard.js';
import type { FileView } from '../../files/views/view.js';
import { existsError } from '../../files/writes.js';
import { refuseDocumentName } from '../document-names.js';
import { writtenNote } from '../edit-effect.js';
import { listRows } from '../listing-text.js';
import { checkNewName, refuseStraySpace } from '../new-names.js';
import { imagesIn, isOverLimit, withinLimit } from '../result.js';
import { describeSearch } from '../search-text.js';
import { defineTool, type Tool, type ToolContext, type ToolSet } from '../tool.js';

const CLASSIC_INSTRUCTIONS = `You can keep files with the FileAccess_ tools.
The files outlive this conversation, and other conversations or agents may share them.
Use them to read the input that the user has provided, and to save the output that you produce.
Do not delete or overwrite a file unless the user asked you to.`;

const fileName = z.string().describe('The path of the file, such as "notes/plan.md".');
const said = (text: string) => ({ result: text, text });

const saveSchema = z.strictObject({
  fileName,
  content: z.string().describe('The whole text of the file.'),
  overwrite: z.boolean().default(false).describe('Replace the file if it exists.'),
});

const fileSchema = z.strictObject({ fileName });

const listSchema = z.strictObject({});

const searchSchema = z.strictObject({
  regexPattern: z.string().describe('A JavaScript regular expression, tested against each line.'),
  filePattern: z.string().optional().describe('A glob that picks the files, such as "*.md". Default: all.'),
});

/** The five tools, over the seven methods of any store. */
export function classicTools(store: AgentFileStore): ToolSet {
  const layered = store instanceof LayeredAgentFileStore ? store : undefined;
  // A user's store may do no checking of its own, so it is only ever given clean paths.
  const pathOf = (name: string) => (layered ? name : normalizePath(name));
  const missing = async (name: string, context: ToolContext) =>
    (await layered?.files.missing(name, context)) ??
    new AfsError('not_found', `The file ${quote(name)} was not found.`);
  const readView = async (path: string, context: ToolContext): Promise<FileView | null> => {
    // A subclass that has its own `readFile` decides what the tool sees.
    if (layered?.readFile === LayeredAgentFileStore.prototype.readFile) return layered.files.view(path, context);
    const text = await (store.readViewText ?? store.readFile).call(store, path, context);
    return text === null ? null : { text };
  };
  const checkName = (name: string, context: ToolContext) =>
    layered
      ? checkNewName(layered.files, name, context)
      : refuseStraySpace(name, async (path) => {
          if (await store.fileExists(path, context)) return true;
          return (await store.listFiles(path, { recursive: true, signal: context.signal })).length > 0;
        });

  const tools: Tool[] = [
    defineTool({
      name: 'FileAccess_SaveFile',
      description: 'Save text as a file. A file that already exists is left alone unless overwrite is true.',
      effect: 'destructive',
      schema: saveSchema,
      run: async ({ fileName, content, overwrite }, context) => {
        const path = pathOf(fileName);
        refuseDocumentName(path, content);
        await checkName(path, context);
        // A user's store may ignore the option.
        if (!layered && !overwrite && (await store.fileExists(path, context))) throw existsError(path);
        if (overwrite && store.readViewText) await refuseServedDocument(store, path, content, context);
        let created: boolean | undefined;
        const onBase = (etag: string | null) => {
          created = etag === null;
        };
        const options = { ...context, overwrite, onBase, keepDocuments: true };
        if (layered || !context.dryRun) await store.writeFile(path, content, options);
        const result = `Saved ${quote(fileName)}.`;
        return { result, text: result + writtenNote({ created }) };
      },
    }),
    defineTool({
      name: 'FileAccess_ReadFile',
      description: 'Read a text file, a document or an image.',
      effect: 'read',
      schema: fileSchema,
      run: async ({ fileName }, context) => {
        const view = await readView(pathOf(fileName), context);
        if (!view) throw await missing(fileName, context);
        const text = withinLimit(view.text, 'Use FileAccess_SearchFiles to find lines in the rest.');
        const cutFile = isOverLimit(view.text) ? pathOf(fileName) : undefined;
        return { result: view.text, text, images: imagesIn(view), cutFile };
      },
    }),
    defineTool({
      name: 'FileAccess_DeleteFile',
      description: 'Delete a file.',
      effect: 'destructive',
      schema: fileSchema,
      run: async ({ fileName }, context) => {
        const path = pathOf(fileName);
        const found = await (layered || !context.dryRun
          ? store.deleteFile(path, context)
          : store.fileExists(path, context));
        if (!found) throw await missing(fileName, context);
        return said(`Deleted ${quote(fileName)}.`);
      },
    }),
    defineTool({
      name: 'FileAccess_ListFiles',
      description: 'List the path of every file, at any depth.',
      effect: 'read',
      schema: listSchema,
      run: async (_, { signal }) => {
        const paths = await store.listFiles('', { recursive: true, signal });
        if (paths.length === 0) return { result: paths, text: 'There are no files.' };
        const rest = () => 'Use FileAccess_SearchFiles with a filePattern to find the others.';
        return { result: paths, text: listRows(paths, { noun: 'files', maxBytes: LIMITS.pagedTextBytes, rest }) };
      },
    }),
    defineTool({
      name: 'FileAccess_SearchFiles',
      description: 'Find the lines that match a regular expression, in files at any depth. Case is ignored.',
      effect: 'read',
      schema: searchSchema,
      run: async ({ regexPattern, filePattern }, { signal }) => {
        let summary: Partial<SearchSummary> = {};
        const keep = (told: Partial<SearchSummary>) => {
          summary = { ...summary, ...told };
        };
        const options: SearchFilesOptions = { recursive: true, signal, onIncomplete: keep, onSummary: keep };
        const results = await store.searchFiles('', regexPattern, filePattern, options);
        const advice = 'Narrow regexPattern, or pick files with filePattern.';
        return { result: results, text: describeSearch(results, summary, { advice }) };
      },
    }),
  ];
  return {
    instructions: CLASSIC_INSTRUCTIONS,
    tools: tools.map((tool) => ({ ...tool, failure: (error) => error.message })),
  };
}

/** A store over a service sends text as bytes, which may replace anything. So the service is first asked what is there. */
async function refuseServedDocument(store: AgentFileStore, path: string, content: string, context: ToolContext) {
  const ignoringUnreadable = ignoring('unsupported_encoding', 'too_large', 'forbidden');
  const text = await store.readFile(path, context).catch(ignoringUnreadable);
  if (text !== undefined) return checkSourceOverwrite(path, Buffer.from(text ?? ''), Buffer.from(content));
  // It is not text that the key may read. If it has a view, or a document's name, it is taken for a document.
  const isDocument = kindByName(path)
    ? await store.fileExists(path, context).catch(ignoring('forbidden'))
    : await store.readViewText?.(path, context).catch(ignoringUnreadable);
  if (!isDocument) return;
  const message = `The file ${quote(path)} is not text, so it was left alone. Write the text to a new file.`;
  throw new AfsError('unsupported_encoding', message);
}
