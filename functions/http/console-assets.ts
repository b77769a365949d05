import { join } from 'node:path';

interface ConsoleAssets {
  script: string;
  style: string;
}

/** Builds the console from its source. A bundle holds the result in this module's place (infra/console-plugin.ts). */
export async function consoleAssets(): Promise<ConsoleAssets> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    absWorkingDir: join(import.meta.dirname, '..', '..', 'clients', 'console'),
    entryPoints: ['main.tsx', 'styles/all.css'],
    outdir: 'unwritten',
    write: false,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox124', 'safari17.5'],
    jsx: 'automatic',
    jsxImportSource: 'preact',
    logLevel: 'warning',
  });
  const built = (extension: string) => outputFiles.find(({ path }) => path.endsWith(extension))?.text ?? '';
  // In an inline script, "<!--" can make a browser miss the closing tag. It occurs only in strings and patterns.
  return { script: built('.js').replaceAll('<!--', '\\x3c!--'), style: built('.css') };
}
