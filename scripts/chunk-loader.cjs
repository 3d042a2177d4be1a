// Loads the built files with the bytecode that the build made of them. The build copies it to dist/load.js.
// Node's own compile cache needs Node 22, and writes to a shared folder. This one only reads, from beside the code.
const { readFileSync, statSync } = require('node:fs')
const { sep } = require('node:path')
const { Script } = require('node:vm')

/**
 * Bytecode fits only the Node binary that made it, and V8 compares no more than its own version and flags.
 * The binary's size tells two builds of one version apart. Any other Node compiles the source.
 */
const { version, platform, arch, execPath } = process
const binarySize = statSync(execPath, { throwIfNoEntry: false })?.size
const BYTECODE = `${__dirname}${sep}bytecode-${version}-${platform}-${arch}-${binarySize}`
const CHECKSUM_BYTES = 4
/** A smaller file is compiled sooner than its bytecode is read and checked. `--version` loads only such files. */
const MIN_SOURCE_BYTES = 2000
const modules = new Map()

/** V8 would run the old bytecode for an edited source of the same length, and crash on damaged bytecode. */
function checksumOf(source, bytecode) {
  const { crc32 } = require('node:zlib')
  const checksum = Buffer.alloc(CHECKSUM_BYTES)
  checksum.writeUInt32BE(crc32(bytecode, crc32(source)))
  return checksum
}

/** Undefined unless it is there, whole, and made of this very source. */
function storedBytecode(name, source) {
  let stored
  try {
    stored = readFileSync(BYTECODE + sep + name)
  } catch {
    return undefined
  }
  const bytecode = stored.subarray(CHECKSUM_BYTES)
  return checksumOf(source, bytecode).equals(stored.subarray(0, CHECKSUM_BYTES)) ? bytecode : undefined
}

/** For the build: the content of the file that `storedBytecode` reads. */
function bytecodeFile(name, script) {
  const bytecode = script.createCachedData()
  return Buffer.concat([checksumOf(readFileSync(__dirname + sep + name), bytecode), bytecode])
}

/** @param {string} name A file in this folder. */
function compile(name) {
  const filename = __dirname + sep + name
  const source = readFileSync(filename)
  return new Script(`(function (exports, require, module, __filename, __dirname) {${source}\n})`, {
    filename,
    cachedData: source.length < MIN_SOURCE_BYTES ? undefined : storedBytecode(name, source),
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

module.exports = { BYTECODE, bytecodeFile, compile, load }
