import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const inFunctions = (...names: string[]) => names.map((name) => `functions/${name}`);

/** What every feature is built on. */
const STACK = inFunctions('core', 'storage', 'text', 'documents', 'files', 'layers');
const FEATURES = inFunctions('jobs', 'history', 'drafts', 'search', 'tables');
const FILE_API = [...STACK, ...FEATURES, 'functions/file-api'];
const SERVICE = [...FILE_API, ...inFunctions('tenants', 'tools', 'agent')];

/**
 * What each folder may import besides `common/`: folders, or single files. The files directly in `functions/` wire it
 * all, and may import anything.
 */
const ALLOWED: Record<string, string[]> = {
  common: [],
  'functions/core': [],
  'functions/storage': inFunctions('core'),
  'functions/text': inFunctions('core'),
  'functions/documents': inFunctions('core', 'text'),
  'functions/files': inFunctions('core', 'storage', 'text', 'documents'),
  'functions/layers': STACK,
  'functions/jobs': STACK,
  'functions/history': [...STACK, 'functions/jobs'],
  'functions/drafts': [...STACK, ...inFunctions('jobs', 'history')],
  'functions/search': STACK,
  'functions/tables': STACK,
  'functions/file-api': FILE_API,
  'functions/tenants': FILE_API,
  'functions/tools': FILE_API,
  'functions/agent': [...FILE_API, 'functions/tools'],
  'functions/http': SERVICE,
  'functions/library': SERVICE,
  'functions/events': [...FILE_API, 'functions/tenants'],
  'functions/aws': inFunctions('core', 'storage', 'tenants'),
  'functions/local': [...SERVICE, ...inFunctions('http', 'events', 'app.ts', 'config.ts')],
  'clients/typescript': [],
  'clients/cli': ['clients/typescript', ...inFunctions('local', 'tools')],
  'clients/console': ['clients/typescript'],
};

/** Each file's text, by its path from the project's root. */
export type Sources = Map<string, string>;

const partOf = (path: string): string =>
  path.startsWith('common/') ? 'common' : path.split('/').slice(0, 2).join('/');

/** The project's files that one file imports, whether statically, lazily or for types alone. */
function importsOf(file: string, sources: Sources): string[] {
  return [...(sources.get(file) ?? '').matchAll(/(?:from|import)\s*\(?\s*'(\.[^']*)'/g)].map(([, specifier = '']) => {
    const path = posix.join(posix.dirname(file), specifier).replace(/\.js$/, '.ts');
    return sources.has(`${path}x`) ? `${path}x` : path;
  });
}

function wrongDirections(file: string, sources: Sources): string[] {
  const own = partOf(file);
  const isWiring = own === file;
  if (!isWiring && !ALLOWED[own]) return [`${file}: the folder ${own} has no import rule`];
  const allowed = [own, 'common', ...(ALLOWED[own] ?? [])];
  return importsOf(file, sources)
    .filter((imported) => !allowed.includes(imported))
    .map(partOf)
    .filter((part) => (isWiring ? !/^(common$|functions\/|clients\/)/.test(part) : !allowed.includes(part)))
    .map((part) => `${file} must not import ${part}`);
}

function circlesIn(sources: Sources): string[] {
  const circles: string[] = [];
  const finished = new Set<string>();
  const visit = (file: string, path: string[]): void => {
    if (path.includes(file)) circles.push(`A circle: ${[...path.slice(path.indexOf(file)), file].join(' -> ')}`);
    else if (!finished.has(file)) {
      for (const next of new Set(importsOf(file, sources))) visit(next, [...path, file]);
      finished.add(file);
    }
  };
  for (const file of sources.keys()) visit(file, []);
  return circles;
}

/** The imports that run the wrong way between folders, and the files that import each other in a circle. */
export function violationsIn(sources: Sources): string[] {
  return [...[...sources.keys()].flatMap((file) => wrongDirections(file, sources)), ...circlesIn(sources)];
}

export function readSources(...folders: string[]): Sources {
  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => `${folder}/${file.replaceAll('\\', '/')}`),
  );
  return new Map(files.filter((file) => /\.tsx?$/.test(file)).map((file) => [file, readFileSync(file, 'utf8')]));
}
