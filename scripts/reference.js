// Writes docs/reference/ from the commands, the settings and the endpoints in the code.
import { mkdirSync, writeFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { build } from 'esbuild'

const BUNDLE = '.cache/reference.mjs'

/** Node cannot run the TypeScript of the workspaces, so they are bundled. Other packages are not. */
const onlyOwnCode = {
  name: 'only-own-code',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
      path.startsWith('@toolprism/') ? undefined : { external: true },
    ),
}

await build({
  entryPoints: ['./apps/gateway/reference/pages.ts'],
  outfile: BUNDLE,
  bundle: true,
  format: 'esm',
  platform: 'node',
  plugins: [onlyOwnCode],
  logLevel: 'warning',
})
const { referencePages } = await import(pathToFileURL(BUNDLE))
mkdirSync('docs/reference', { recursive: true })
for (const [path, text] of Object.entries(await referencePages())) writeFileSync(path, text)
