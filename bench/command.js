// Runs the built command, as a user would.
import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

export const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url))
const PRELOAD = new URL('peak-memory.js', import.meta.url).href

/** Its stdout, how long it took, and its peak resident memory in bytes. */
export async function toolprism(data, [name, ...args], env = {}) {
  const peakFile = join(data, `peak-of-${name}`)
  const options = {
    env: { ...process.env, ...env, TOOLPRISM_DATA: data, PEAK_MEMORY_FILE: peakFile },
    maxBuffer: 2 ** 29,
  }
  const startedAt = performance.now()
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--import', PRELOAD, CLI, name, ...args],
    options,
  )
  const seconds = (performance.now() - startedAt) / 1000
  return { stdout: stdout.trim(), seconds, peak: Number(readFileSync(peakFile, 'utf8')) }
}
