import { randomUUID } from 'node:crypto'
import { text as readAll } from 'node:stream/consumers'
import type { CallToolResult } from '@modelcontextprotocol/server'
import { type JsonObject, ToolprismError } from '@toolprism/catalog'
import { listFamilies, type SearchResult, Selection } from '@toolprism/views'
import type { Command } from 'commander'
import { unrestricted } from '../../auth/authenticator.ts'
import { toolRow, toolsIn } from '../../operations/tools.ts'
import type { Workspace } from '../../workspace.ts'
import { act, CALL_SETTINGS, command } from '../command.ts'
import { withGateway } from '../one-shot.ts'
import { note, printable, table } from '../output.ts'
import { stopSignal } from '../stop-signal.ts'

const EMPTY = 'The catalog is empty. Add an API with "toolprism import".'

/** Runs one of the three tools of the agent view, as the operator. */
function askAgentView(
  workspace: Workspace,
  name: string,
  given: JsonObject,
  signal = new AbortController().signal,
): Promise<CallToolResult> {
  const client = { name: 'cli', version: '', userAgent: '' }
  const context = {
    caller: unrestricted('cli'),
    address: { path: '/mcp/agent' },
    client,
    requestId: randomUUID(),
  }
  return withGateway(workspace, (gateway) => gateway.view(context).call(name, given, { signal }))
}

function blockText(block: CallToolResult['content'][number] | undefined): string {
  return block?.type === 'text' ? block.text : JSON.stringify(block ?? '')
}

function answerOf<T>({ content, isError }: CallToolResult): T {
  if (isError) throw new ToolprismError('invalid', blockText(content[0]))
  return JSON.parse(blockText(content[0]))
}

export function addToolCommands(program: Command): void {
  act(
    command(program, 'families', 'list the families, with what each costs in tokens'),
    async ({ workspace, report }) => {
      const families = listFamilies(
        Selection.of(await workspace.reader.latest(), []),
        workspace.settings.publicUrl ?? '',
      )
      const rows = families.map(({ name, tools, groups, tokens, title }) => [
        name,
        tools,
        groups.length,
        tokens,
        title,
      ])
      report(families, () => table(['FAMILY', 'TOOLS', 'GROUPS', 'TOKENS', 'TITLE'], rows, EMPTY))
    },
  )

  const tools = command(program, 'tools', 'list the tools').option(
    '--family <names>',
    'only these families, or family/group',
  )
  act<{ family?: string }>(tools, async ({ workspace, options, report }) => {
    const found = toolsIn(await workspace.reader.latest(), options.family)
    report(found.map(toolRow), () =>
      table(
        ['NAME', 'METHOD', 'SUMMARY'],
        found.map((tool) => [tool.name, tool.method, tool.summary]),
        EMPTY,
      ),
    )
  })

  const search = command(program, 'search [query...]', 'find tools, as an agent would', ['noLearning'])
    .option('--limit <number>', 'how many results, at most 25 (default 5)')
    .option('--family <names>', 'only these families, or family/group')
  act<{ limit?: string; family?: string }>(
    search,
    async ({ workspace, args, options: { limit, family }, report }) => {
      const result = await askAgentView(workspace, 'search_tools', { query: args.join(' '), limit, family })
      const answer = answerOf<{
        results: SearchResult[]
        hint?: string
        suggestions?: { families: string[]; spellings: string[] }
      }>(result)
      report(answer, () => {
        const tips = [...(answer.suggestions?.spellings ?? []), ...(answer.suggestions?.families ?? [])]
        if (answer.hint) note(answer.hint + (tips.length > 0 ? `\nDid you mean ${tips.join(', ')}?` : ''))
        return printable(
          answer.results
            .map(({ name, summary, signature }) => `${name}  ${summary}\n    ${signature}`)
            .join('\n'),
        )
      })
    },
  )

  const show = command(
    program,
    'show <tool> [path]',
    "print a tool's description and input schema, or a part of the schema",
  )
  act(show, async ({ workspace, args: [name, path], report }) => {
    const answer = answerOf(await askAgentView(workspace, 'get_tool', { name, path }))
    report(answer, () => JSON.stringify(answer, null, 2))
  })

  const call = command(
    program,
    'call <tool> [json]',
    'call a tool; "-" reads the arguments from stdin',
    CALL_SETTINGS,
  )
  act<{ select?: string; json?: boolean }>(
    call.option('--select <jmespath>', 'keep only this part of a JSON reply'),
    async (invocation) => {
      const {
        workspace,
        options,
        report,
        args: [name, json],
      } = invocation
      const given = json === '-' ? await readAll(process.stdin) : json
      // Ctrl-C cancels the call like any client, so that the upstream and the call log learn of it.
      const stopping = new AbortController()
      void stopSignal().then(() => stopping.abort())
      const call = { name, arguments: given, select: options.select }
      const result = await askAgentView(workspace, 'call_tool', call, stopping.signal)
      if (result.isError) process.exitCode = 1
      report(result, () => {
        const texts = result.content.map(blockText)
        const [shown = '', ...notes] = result.isError ? ['', ...texts] : texts
        for (const text of notes) note(text)
        return process.stdout.isTTY ? printable(shown) : shown
      })
    },
  )
}
