import { text as readAll } from 'node:stream/consumers'
import { stringifyExact } from '@toolprism/catalog'
import {
  type FoundTools,
  listFamilies,
  parseArguments,
  Selection,
  searchArguments,
  searchResults,
} from '@toolprism/views'
import { callTool, searchTools, selectFamilies, showTool, toolRow } from '../../operations/tools.ts'
import { commandLineContext } from '../../request-context.ts'
import { callingCommand, withoutDefaultLimits } from '../calling-command.ts'
import { act, type CliCommand, command } from '../command.ts'
import { count, printable, printableJson } from '../output.ts'
import { printResult } from '../print-result.ts'

const EMPTY = 'The catalog is empty. Add an API with "toolprism import".'

export function addToolCommands(program: CliCommand): void {
  const { output } = program
  act(
    command(program, 'families', 'list the tool families and their token costs'),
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
      report(families, () => output.table(['FAMILY', 'TOOLS', 'GROUPS', 'TOKENS', 'TITLE'], rows, EMPTY))
    },
  )

  const tools = command(program, 'tools', 'list the tools').option(
    '--family <names>',
    'only these families or groups (family/group), separated by commas',
  )
  act<{ family?: string }>(tools, async ({ workspace, options, report }) => {
    const { tools: found } = selectFamilies(await workspace.reader.latest(), options.family)
    report(found.map(toolRow), () =>
      output.table(
        ['NAME', 'METHOD', 'SUMMARY'],
        found.map((tool) => [tool.name, tool.method, tool.summary]),
        EMPTY,
      ),
    )
  })

  const search = command(program, 'search [query...]', 'search for tools, as an agent does', ['noLearning'])
    .option('--limit <number>', 'number of results, up to 25 (default: 5)')
    .option('--family <names>', 'only these families or groups (family/group), separated by commas')
  act<{ limit?: string; family?: string }>(
    search,
    async ({ workspace, args, options: { limit, family }, report }) => {
      const query = parseArguments(searchArguments, { query: args.join(' '), limit, family })
      const found = await search.withGateway(workspace, (gateway) =>
        searchTools(gateway, commandLineContext(), query),
      )
      const answer = searchResults(found)
      report(answer, () => {
        const notes = searchNotes(found)
        if (notes) output.note(printable(notes))
        const lines = answer.results.map(
          ({ name, summary, endpoint, signature }) =>
            `${name}  ${summary}\n    ${endpoint ? `${endpoint} ` : ''}${signature}`,
        )
        return printable(lines.join('\n'))
      })
    },
  )

  const show = command(program, 'show <tool> [path]', "print a tool's description and input schema")
  show.explain('Give a path, such as items.price, to print only that part of the schema.')
  act(show, async ({ workspace, args: [name = '', path], report }) => {
    const { definition } = await show.withGateway(workspace, (gateway) =>
      showTool(gateway, commandLineContext(), name, path),
    )
    report(definition, () => printableJson(stringifyExact(definition, 2)))
  })

  const call = callingCommand(program, 'call <tool> [json]', 'call a tool and print its full response')
  call.explain('Give the arguments as a JSON object, or use "-" to read them from stdin.')
  act<{ select?: string; json?: boolean }>(
    call.option('--select <jmespath>', 'print only this part of a JSON response, as a JMESPath expression'),
    async (invocation) => {
      const {
        workspace,
        options,
        report,
        args: [name = '', json],
      } = invocation
      const given = json === '-' ? await readAll(program.runtime.stdin) : json
      // Ctrl-C cancels the call like any client, so that the upstream and the call log learn of it.
      const stopping = new AbortController()
      void program.runtime.stopSignal().then(() => stopping.abort())
      const request = { name, arguments: given, select: options.select }
      const context = commandLineContext({ isReadByPerson: !options.json })
      const result = await call.withGateway(withoutDefaultLimits(workspace, call), (gateway) =>
        callTool(gateway, context, request, stopping.signal),
      )
      if (result.isError) output.hasFailed = true
      if (options.json) report(result, () => '')
      else printResult(result, output)
    },
  )
}

/** What a search's answer says beside its results. */
function searchNotes({ unmatched, families, hint, suggestions }: FoundTools): string {
  const tips = [...(suggestions?.spellings ?? []), ...(suggestions?.families ?? [])]
  const named = families?.map(({ name, title, tools }) => `  ${name}  ${title} (${count(tools, 'tool')})`)
  const notes = [
    unmatched && `No result has these words: ${unmatched.join(', ')}`,
    named && `Families:\n${named.join('\n')}`,
    hint && `An agent would get this hint: ${hint}`,
    tips.length > 0 && `Did you mean ${tips.join(', ')}?`,
  ]
  return notes.filter(Boolean).join('\n')
}
