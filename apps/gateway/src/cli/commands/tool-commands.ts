import { text as readAll } from 'node:stream/consumers'
import { stringifyExact } from '@toolprism/catalog'
import { listFamilies, Selection } from '@toolprism/views'
import { callTool, selectFamilies, showTool, toolRow } from '../../operations/tools.ts'
import { commandLineContext } from '../../request-context.ts'
import { callingCommand, withoutDefaultLimits } from '../calling-command.ts'
import { act, type CliCommand, command } from '../command.ts'
import { printableJson } from '../output.ts'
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
