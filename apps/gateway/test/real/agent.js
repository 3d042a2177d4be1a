/** A scripted agent on the official SDK's client. It counts its tool calls, and the bytes of the text that it reads. */
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'

const MAX_SEARCH_PAGES = 3

/** `url` is that of `/mcp/agent` or `/mcp/code`. */
export async function connectAgent(url, key) {
  const client = new Client({ name: 'scripted-agent', version: '1.0.0' })
  const requestInit = { headers: { authorization: `Bearer ${key}` } }
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }))
  const { tools } = await client.listTools()
  const used = { calls: 0, discoveryCalls: 0, bytes: 0, sentBytes: 0 }
  /** What it has been told of each tool. */
  const known = new Map(tools.map((tool) => [tool.name, JSON.stringify(tool)]))
  const listsScripts = known.has('run_script')

  /** `json` is the first text, parsed. `text` is all of them. */
  async function ask(name, args) {
    const { content, isError } = await client.callTool({ name, arguments: args })
    const text = content.map((part) => part.text ?? JSON.stringify(part)).join('\n')
    used.calls++
    if (name === 'search_tools' || name === 'get_tool') used.discoveryCalls++
    used.bytes += Buffer.byteLength(text)
    used.sentBytes += Buffer.byteLength(JSON.stringify(args))
    if (isError) throw new Error(text)
    return { text, json: () => JSON.parse(content[0].text) }
  }

  async function describe(name) {
    known.set(name, (known.get(name) ?? '') + (await ask('get_tool', { name })).text)
  }

  return {
    used,
    ask,
    close: () => client.close(),
    call: (name, args = {}, select = undefined) => ask('call_tool', { name, arguments: args, select }),

    /**
     * Learns a tool as a model must. It searches unless an earlier answer named the tool, and reads the whole
     * definition unless it has seen all the `words` that the task needs: the names of arguments and of fields.
     */
    async find(query, name, words = []) {
      for (let page = 0; !known.has(name); page++) {
        if (page === MAX_SEARCH_PAGES) throw new Error(`The search "${query}" does not find ${name}.`)
        const { results } = (await ask('search_tools', { query, ...(page && { offset: page * 5 }) })).json()
        for (const result of results)
          known.set(result.name, (known.get(result.name) ?? '') + JSON.stringify(result))
      }
      // After a colon in an outline, a word is a type and not a field.
      const unseen = () => words.filter((word) => !new RegExp(`(?<!:)\\b${word}\\b`).test(known.get(name)))
      if (unseen().length > 0) await describe(name)
      if (unseen().length > 0) throw new Error(`Nothing that is said of ${name} has: ${unseen().join(', ')}.`)
    },

    async runScript(code, writes = undefined) {
      if (!known.has('run_script')) await describe('run_script')
      const script = { code, writes }
      const answer = listsScripts
        ? ask('run_script', script)
        : ask('call_tool', { name: 'run_script', arguments: script })
      return (await answer).json()
    },
  }
}
