// One load's data folder, gateway and stand-ins.
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { toolprism } from '../../command.js'
import { startWithDefaults } from '../servers.js'
import { NoisyCaller } from './noisy-caller.js'

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n))
export const openapi = (paths) => ({ openapi: '3.0.3', info: { title: 'Orchard', version: '1' }, paths })
export const operation = (operationId, more) => ({
  operationId,
  responses: { 200: { description: 'Done' } },
  ...more,
})

export class Site {
  /** More variables for its commands and its gateway. */
  env = {}
  #gateway
  #counts = new Map()
  #endings = []

  constructor(folder) {
    this.data = mkdtempSync(join(folder, 'noisy-'))
  }

  async command(...args) {
    return (await toolprism(this.data, args, this.env)).stdout
  }

  /** Starts the gateway the first time, and gives the same one after that. */
  serve(...flags) {
    this.#gateway ??= startWithDefaults(this.data, ['--no-starter', ...flags], this.env)
    return this.#gateway
  }

  /** The address of a stand-in on loopback. */
  async listen(handle) {
    const server = createServer(handle)
    await once(server.listen(0, '127.0.0.1'), 'listening')
    this.#endings.push(() => server.close().closeAllConnections())
    return `http://127.0.0.1:${server.address().port}`
  }

  atEnd(end) {
    this.#endings.push(end)
  }

  save(name, value) {
    writeFileSync(join(this.data, name), JSON.stringify(value))
    return join(this.data, name)
  }

  /** The source `shop`, whose API gives this reply to everything. Without a reply it never answers. */
  async addShop(paths, reply, ...flags) {
    const bytes = reply && Buffer.from(JSON.stringify(reply))
    const url = await this.listen((request, response) => {
      request.resume()
      if (bytes) response.setHeader('content-type', 'application/json').end(bytes)
    })
    await this.command('import', this.save('shop.json', openapi(paths)), '--base-url', url, ...flags)
  }

  /** Returns the quiet caller's key. */
  async addQuietSource(url) {
    const document = openapi({ '/weather': { get: operation('weather') } })
    await this.command('import', this.save('quiet.json', document), '--base-url', url)
    return this.command('key', 'create', 'quiet', '--rate', '6000/min')
  }

  async caller(name = 'noisy', ...flags) {
    const key = await this.command('key', 'create', name, ...flags)
    const caller = new NoisyCaller((await this.serve()).origin, key, (outcome) => this.count(outcome))
    this.#endings.push(() => caller.close())
    return caller
  }

  count(outcome) {
    this.#counts.set(outcome, (this.#counts.get(outcome) ?? 0) + 1)
  }

  /** Shows that the load was real: a load whose requests all fail for a wrong name would harm nobody. */
  outcomes() {
    return [...this.#counts].map(([outcome, count]) => `${count} ${outcome}`).join(', ')
  }

  async close() {
    for (const end of this.#endings) end()
    const gateway = await this.#gateway?.catch(() => undefined)
    const impatience = setTimeout(() => gateway?.child.kill('SIGKILL'), 2000)
    await gateway?.stop()
    clearTimeout(impatience)
    rmSync(this.data, { recursive: true, force: true, maxRetries: 5 })
  }
}
