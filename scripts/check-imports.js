// Fails if two sibling folders or files import each other, at any depth, also by way of others or for types.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { posix } from 'node:path'

/** The specifier after `from`, `import` or `import(`, if it names a file of this project. */
const IMPORT = /\b(?:from|import)\s*\(?\s*['"`](\.\.?\/[^'"`]+|@toolprism\/[^'"`]+)['"`]/g

/** Each import between two files, as `[from, to]`. */
function importsOf(files) {
  return files.flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(IMPORT)].map(([, specifier]) => [
      file,
      resolveImport(file, specifier),
    ]),
  )
}

function resolveImport(file, specifier) {
  if (specifier.startsWith('.')) return posix.join(posix.dirname(file), specifier)
  const name = specifier.split('/')[1]
  return `${name === 'gateway' ? 'apps' : 'packages'}/${name}/src`
}

/** Each import counts for the two siblings where its paths part. Gives an example import for each such pair. */
function siblingGraph(imports) {
  const graph = new Map()
  for (const [from, to] of imports) {
    const fromSteps = from.split('/')
    const toSteps = to.split('/')
    const depth = fromSteps.findIndex((step, index) => step !== toSteps[index]) + 1
    const importer = fromSteps.slice(0, depth).join('/')
    if (!graph.has(importer)) graph.set(importer, new Map())
    graph.get(importer).set(toSteps.slice(0, depth).join('/'), `${from} imports ${to}`)
  }
  return graph
}

/** Each cycle as the imports that make it. */
function findCycles(graph) {
  const cycles = []
  const finished = new Set()
  const path = []
  const visit = (node) => {
    if (finished.has(node)) return
    const start = path.findIndex((step) => step.node === node)
    if (start >= 0) return void cycles.push(path.slice(start))
    for (const [next, example] of graph.get(node) ?? []) {
      path.push({ node, example })
      visit(next)
      path.pop()
    }
    finished.add(node)
  }
  for (const node of graph.keys()) visit(node)
  return cycles
}

const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
  encoding: 'utf8',
})
const files = listed.split('\0').filter((file) => /\.(ts|tsx|js)$/.test(file) && existsSync(file))
const imports = importsOf(files)
const cycles = findCycles(siblingGraph(imports))
for (const cycle of cycles) {
  console.error(`These import each other: ${cycle.map(({ node }) => node).join(', ')}`)
  for (const { example } of cycle) console.error(`  ${example}`)
}
console.log(`${files.length} files, ${imports.length} imports, ${cycles.length} cycles.`)
process.exitCode = cycles.length > 0 ? 1 : 0
