// A client that may send anything. A refusal is as good as an answer, so it only counts what came back.
import { connect } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { Pool } from 'undici'
import { LEGACY } from '../client.js'

export class NoisyCaller {
  #sockets = []

  constructor(origin, key, count) {
    this.origin = new URL(origin)
    this.pool = new Pool(origin, { bodyTimeout: 0 })
    this.count = count
    this.headers = {
      authorization: `Bearer ${key}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    }
  }

  /** The reply's text. */
  async send(method, path, body, signal) {
    try {
      const reply = await this.pool.request({ method, path, headers: this.headers, body, signal })
      const text = await reply.body.text()
      const isError = reply.statusCode >= 400 || /"isError":true|"error":\{"code"/.test(text)
      this.count(isError ? outcomeOfError(text) : 'served')
      return text
    } catch {
      this.count('cut off')
      return ''
    }
  }

  rpc(method, params = {}, path = '/mcp') {
    return this.send('POST', path, JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }))
  }

  /** The arguments may be JSON text. */
  call(name, args = {}, signal = undefined) {
    const text = typeof args === 'string' ? args : JSON.stringify(args)
    const params = `{"name":"${name}","arguments":${text}}`
    return this.send(
      'POST',
      '/mcp',
      `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`,
      signal,
    )
  }

  async startSession() {
    const params = { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: 'noisy', version: '1' } }
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })
    const reply = await this.pool.request({ method: 'POST', path: '/mcp', headers: this.headers, body })
    await reply.body.dump()
    this.headers['mcp-session-id'] = reply.headers['mcp-session-id']
  }

  async openStream(path) {
    const { statusCode, body } = await this.pool.request({ method: 'GET', path, headers: this.headers })
    if (statusCode !== 200) return this.count(outcomeOfError(await body.text()))
    this.count('open')
    body.on('error', () => {}).resume()
  }

  /** Sends a request, and never reads the reply. */
  sendUnread(method, path, body = '') {
    const headers = { host: this.origin.host, ...this.headers, 'content-length': Buffer.byteLength(body) }
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`)
    const socket = connect(this.origin.port, this.origin.hostname).on('error', () => {})
    socket.pause().write(`${method} ${path} HTTP/1.1\r\n${lines.join('')}\r\n${body}`)
    this.#sockets.push(socket)
    this.count('unread')
  }

  close() {
    for (const socket of this.#sockets) socket.destroy()
    this.pool.destroy().catch(() => {})
  }
}

function outcomeOfError(text) {
  const setting = /--[a-z][a-z-]+/.exec(text)?.[0]
  return setting ? `refused by ${setting}` : 'errors'
}

/** Keeps `atOnce` requests running until the signal aborts. Each is given its number. */
export async function keepSending(signal, atOnce, send) {
  let sent = 0
  const loop = async () => {
    while (!signal.aborted) await Promise.all([send(sent++), sleep(atOnce * 5)])
  }
  await Promise.all(Array.from({ length: atOnce }, loop))
}
