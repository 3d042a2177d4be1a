/** What the built command loads. A start is quick as long as it loads little, so no test here needs a clock. */
import { execFileSync } from 'node:child_process'
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, join } from 'node:path'
import { beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { Output } from '../src/cli/output.ts'
import { createProgram } from '../src/cli/program.ts'
import { ORCHARD } from './harness/documents.ts'
import { ROOT, sandbox } from './harness/sandbox.ts'

const DIST = join(ROOT, 'dist')
const { BYTECODE } = createRequire(import.meta.url)(join(DIST, 'load.js'))
/** Prints the built files that the process read, and the modules of Node that it loaded. */
const RECORDER = `
const fs = require('node:fs')
const { readFileSync } = fs
const files = []
fs.readFileSync = (file, ...rest) => (files.push(String(file)), readFileSync(file, ...rest))
process.on('exit', () => fs.writeFileSync(process.env.LOADED, JSON.stringify({ files, ofNode: process.moduleLoadList })))`

const box = sandbox()
beforeAll(() => {
  const file = box.write('orchard.json', ORCHARD)
  return box.ok(['apply', box.write('toolprism.json', { sources: { orchard: { file } } })])
})

/** The bundler names each source file in a comment. */
function sourcesOf(builtFile) {
  return readFileSync(builtFile, 'utf8').match(/(?<=^\/\/ )(apps|packages|node_modules)\/\S+$/gm) ?? []
}

/** The source files behind all that a command loaded. */
async function loadedBy(words) {
  const env = {
    NODE_OPTIONS: `--require ${box.write('recorder.cjs', RECORDER)}`,
    LOADED: box.write('loaded', ''),
  }
  await box.built.ok(words.split(' '), { env })
  const { files, ofNode } = JSON.parse(readFileSync(env.LOADED, 'utf8'))
  const code = files.filter(
    (file) => file.startsWith(DIST) && file.endsWith('.js') && !file.includes('bytecode-'),
  )
  const sources = code.flatMap(sourcesOf)
  return [...sources, ...ofNode.map((name) => name.replace('NativeModule ', 'node:'))]
}

const FOR_AN_IMPORT = ['importers/openapi.ts', '/@scalar/']
const FOR_SERVING = [
  '@modelcontextprotocol/',
  '/hono/',
  '/undici/',
  '/pg/',
  '/prom-client/',
  'gateway/src/http/',
]
const BEYOND_A_SEARCH = [
  'src/gateway.ts',
  'src/upstream/upstream.ts',
  '/pino/',
  '/jose/',
  'node:tls',
  'src/view-plan.ts',
  'manifest-schemas.ts',
]
const FOR_A_GATEWAY = [...FOR_SERVING, 'src/gateway.ts', '/@orama/orama/', '/pino/']
const FOR_A_CATALOG = [
  ...FOR_A_GATEWAY,
  'catalog/src/importers/',
  'catalog/src/revisions/',
  'src/upstream/',
  'node:tls',
]

describe('a command loads only what it uses', () => {
  test.each([
    ['--version', 'cli/main.ts', ['node_modules/', 'packages/', 'cli/run', 'node:zlib']],
    ['key list', '/drizzle-orm/', [...FOR_A_CATALOG, '/zod/', '/jose/', '/entities/', 'packages/views/']],
    ['log calls', '/zod/', FOR_A_CATALOG],
    ['sources', 'catalog/src/revisions/', [...FOR_A_GATEWAY, ...FOR_AN_IMPORT]],
    ['--help', 'commands/backup-commands.ts', FOR_A_GATEWAY],
    ['search trees', '/@orama/orama/', [...FOR_SERVING, ...FOR_AN_IMPORT, ...BEYOND_A_SEARCH, '/js-yaml/']],
    ['apply toolprism.json', 'unchanged-documents.ts', [...FOR_A_GATEWAY, ...FOR_AN_IMPORT]],
  ])('%s', async (words, needed, unneeded) => {
    const loaded = await loadedBy(words)
    expect(loaded.join('\n')).toContain(needed)
    expect(loaded.filter((file) => unneeded.some((part) => file.includes(part)))).toEqual([])
  })
})

test('each command is found without the files of the others', async () => {
  const runtime = { stdout: process.stdout, stderr: process.stderr }
  const namesOf = async (name) =>
    (await createProgram(runtime, new Output(runtime), name)).commands.map((command) => command.name())
  const all = await namesOf()
  for (const name of all) {
    const found = await namesOf(name)
    expect(found).toContain(name)
    expect(found.length, name).toBeLessThan(all.length)
  }
  expect((await box.run(['serach'])).stderr).toContain('Did you mean search?')
})

describe('the build', () => {
  test('has bytecode that this Node accepts', () => {
    const file = readdirSync(DIST).find((name) => name.startsWith('gateway-'))
    const check = `console.log(require('./load.js').compile('${file}').cachedDataRejected)`
    expect(execFileSync(process.execPath, ['-e', check], { cwd: DIST, env: {}, encoding: 'utf8' })).toBe(
      'false\n',
    )
  })

  describe('runs its source', () => {
    const copy = join(box.folder, 'dist')
    const help = () =>
      execFileSync(process.execPath, [join(copy, 'cli.js'), 'key', '--help'], { encoding: 'utf8' })
    const filesIn = (folder) =>
      readdirSync(folder)
        .filter((name) => name.endsWith('.js'))
        .map((name) => join(folder, name))
    const replaceIn = (file, from, to) =>
      writeFileSync(file, readFileSync(file, 'latin1').replaceAll(from, to), 'latin1')
    const bytecode = () => join(copy, basename(BYTECODE))
    beforeEach(() => cpSync(DIST, copy, { recursive: true }))

    test('if that was edited, and has kept its length', () => {
      for (const file of filesIn(copy)) replaceIn(file, 'Usage:', 'USAGE:')
      expect(help()).toContain('USAGE: toolprism key')
    })

    test.each([
      ['damaged', (file) => replaceIn(file, 'Usage:', 'USAGE:')],
      ['empty', (file) => writeFileSync(file, '')],
      ['missing', (file) => rmSync(file)],
    ])('if the bytecode is %s', (_, damage) => {
      filesIn(bytecode()).forEach(damage)
      expect(help()).toContain('Usage: toolprism key')
    })
  })

  test('has a notice for each library in it', () => {
    const code = readdirSync(DIST).filter((name) => /\.m?js$/.test(name))
    const sources = code.flatMap((name) => sourcesOf(join(DIST, name)))
    const bundled = new Set(
      sources.flatMap((file) => /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []),
    )
    const notices = readFileSync(join(DIST, 'THIRD-PARTY-NOTICES.txt'), 'utf8')
    expect([...bundled]).toEqual(expect.arrayContaining(['zod', 'sucrase', '@modelcontextprotocol/server']))
    const insideTheSdk = ['ajv', 'fast-uri', 'content-type']
    expect(
      [...bundled, ...insideTheSdk, 'preact'].filter((name) => !notices.includes(`=\n${name} `)),
    ).toEqual([])
  })
})
