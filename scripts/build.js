// Bundles the workspaces and their libraries into dist/. Only the manifest's `dependencies` stay outside.
import { hash } from 'node:crypto'
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { build as buildForBrowser } from 'esbuild'
import { build } from 'rolldown'
import { thirdPartyNotices } from './third-party-notices.js'

const ENTRIES = {
  cli: 'apps/gateway/src/cli/main.ts',
  'import-worker': 'apps/gateway/src/sources/background/import-worker.ts',
  'call-worker': 'apps/gateway/src/calls/call-worker.ts',
}
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'))

/**
 * Node needs much longer for hundreds of small files than for a few large ones. Rolldown splits the code by what
 * each command uses, also through a package's index, which esbuild does not. Names are kept, for stack traces.
 */
async function buildForNode(input, output) {
  const result = await build({
    input,
    platform: 'node',
    transform: { target: 'node20' },
    external: (id) => Object.keys(dependencies).some((name) => id === name || id.startsWith(`${name}/`)),
    // Some libraries give as `main` a UMD build, whose imports no bundler can follow.
    resolve: { mainFields: ['module', 'main'] },
    // A warning, such as for an import that is not found, would be an error in a user's hands.
    onLog: (level, log, report) => report(level === 'warn' ? 'error' : level, log),
    checks: { pluginTimings: false },
    output: { dir: 'dist', comments: { legal: true, annotation: false, jsdoc: false }, ...output },
  })
  return result.output.flatMap((chunk) => chunk.moduleIds ?? [])
}

rmSync('dist', { recursive: true, force: true })
// Node loads CommonJS faster than ES modules, and only CommonJS can be given its bytecode.
const gatewayFiles = await buildForNode(ENTRIES, {
  format: 'cjs',
  strict: true,
  dynamicImportInCjs: false,
  entryFileNames: '[name]-entry.js',
})
const chunks = readdirSync('dist')
const code = chunks.sort().map((name) => readFileSync(join('dist', name)))
writeFileSync('dist/build-id', hash('sha256', Buffer.concat(code)))
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n')
cpSync('scripts/chunk-loader.cjs', 'dist/load.js')
for (const name of Object.keys(ENTRIES)) {
  const text = `#!/usr/bin/env node\nrequire('./load.js').load('./${name}-entry.js')\n`
  writeFileSync(`dist/${name}.js`, text, { mode: 0o755 })
}
const { BYTECODE, bytecodeFile, compile } = createRequire(import.meta.url)(resolve('dist/load.js'))
mkdirSync(BYTECODE)
for (const name of chunks) {
  // V8 would leave each function until its first call. Its flags are stored with the bytecode, so they are set back first.
  setFlagsFromString('--no-lazy')
  const script = compile(name)
  setFlagsFromString('--lazy')
  writeFileSync(join(BYTECODE, name), bytecodeFile(name, script))
}

// It waits for its WebAssembly while it loads, which only an ES module can do.
const scriptFiles = await buildForNode('apps/gateway/src/calls/scripts/script-worker.ts', {
  format: 'esm',
  entryFileNames: '[name].mjs',
  chunkFileNames: '[name]-[hash].mjs',
})
cpSync('apps/gateway/starter', 'dist/starter', { recursive: true })

const { metafile } = await buildForBrowser({
  entryPoints: ['main.tsx', 'main.css', 'index.html', 'icon.svg'].map(
    (file) => `apps/gateway/console/${file}`,
  ),
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: 'dist/console',
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox120', 'safari17.5'],
  metafile: true,
  logLevel: 'warning',
})

const bundled = [...gatewayFiles, ...scriptFiles, ...Object.keys(metafile.inputs)]
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices(bundled))
