// Loads the built files with the bytecode that the build made of them. The build copies it to dist/load.js.
// Node's own compile cache needs Node 22, and writes to a shared folder. This one only reads, from beside the code.
const { existsSync, readFileSync } = require('node:fs')
const { sep } = require('node:path')
const { Script } = require('node:vm')

/** Bytecode fits only the Node that made it. Any other compiles the source, as does one that has other V8 flags. */
const BYTECODE = `${__dirname}${sep}bytecode-${process.version}-${process.arch}`
const hasBytecode = existsSync(BYTECODE)
const modules = new Map()

/** @param {string} name A file in this folder. */
function compile(name) {
  const filename = __dirname + sep + name
  const source = readFileSync(filename, 'utf8')
  const cachedData = hasBytecode ? readFileSync(BYTECODE + sep + name) : undefined
  return new Script(`(function (exports, require, module, __filename, __dirname) {${source}\n})`, {
    filename,
    cachedData,
  })
}

/** The `require` of the built files. */
function load(id) {
  if (!id.startsWith('./')) return require(id)
  if (modules.has(id)) return modules.get(id).exports
  const name = id.slice(2)
  const run = compile(name).runInThisContext()
  const module = { exports: {} }
  modules.set(id, module)
  try {
    run(module.exports, load, module, __dirname + sep + name, __dirname)
  } catch (error) {
    modules.delete(id)
    throw error
  }
  return module.exports
}

module.exports = { BYTECODE, compile, load }
