// Data folders for the benchmark, each with a key and with every source pointed at the stand-in.
import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CLI, toolprism } from '../command.js'

export async function importCatalog({ folder, upstream }, files) {
  const data = mkdtempSync(join(folder, 'data-'))
  const { seconds, peak } = await toolprism(data, ['import', ...files, '--base-url', upstream])
  const key = (await toolprism(data, ['key', 'create', 'bench'])).stdout
  const tools = JSON.parse((await toolprism(data, ['tools', '--json'])).stdout)
  const called = tools.find(({ original }) => original === 'repos/get')
  return { data, key, seconds, peak, tools: tools.length, called }
}

export async function applyRules({ data }, rules) {
  const file = join(data, 'rules.json')
  writeFileSync(file, JSON.stringify({ rules }))
  await toolprism(data, ['apply', file])
}

/** Gives the called tool's source a token, as long as GitHub's. Every reply is then searched for it. */
export function storeCredential({ data, called }) {
  const input = `ghp_${randomBytes(27).toString('base64url')}`
  const args = ['secret', 'set', called.source, '--scheme', 'bearer', '--data', data]
  execFileSync(process.execPath, [CLI, ...args], { input, stdio: 'pipe' })
}
