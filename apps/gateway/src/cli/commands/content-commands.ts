import type { CallToolResult } from '@modelcontextprotocol/server'
import { asArray, asObject, asString, type JsonObject, shorten, ToolprismError } from '@toolprism/catalog'
import type { ContentRequest } from '@toolprism/views'
import { parseInput } from '../../config/parse-input.ts'
import { promptResult, readResult } from '../../mcp-client/server-request.ts'
import { askServer, listAll, promptArgumentsSchema } from '../../operations/content.ts'
import { commandLineContext } from '../../request-context.ts'
import type { Workspace } from '../../workspace.ts'
import { callingCommand, withoutDefaultLimits } from '../calling-command.ts'
import { act, type CliCommand, command } from '../command.ts'
import { printResult } from '../print-result.ts'

const MAX_DESCRIPTION_LENGTH = 100

export function addContentCommands(program: CliCommand): void {
  const { output } = program
  const listCommand = (name: string, description: string): CliCommand =>
    command(program, name, description).option('--family <names>', 'only these sources, separated by commas')

  const prompts = listCommand('prompts', 'list the prompts of MCP sources')
  act<{ family?: string }>(prompts, async ({ workspace, options, report }) => {
    const found = await prompts.withGateway(workspace, (gateway) =>
      listAll(gateway, commandLineContext(), 'prompts', options.family),
    )
    const rows = found.map((prompt) => [asString(prompt.name), argumentNames(prompt), summaryOf(prompt)])
    report(found, () => output.table(['NAME', 'ARGUMENTS', 'DESCRIPTION'], rows, 'There are no prompts.'))
  })

  const resources = listCommand('resources', 'list the resources and resource templates of MCP sources')
  act<{ family?: string }>(resources, async ({ workspace, options, report }) => {
    const found = await resources.withGateway(workspace, async (gateway) => ({
      resources: await listAll(gateway, commandLineContext(), 'resources', options.family),
      resourceTemplates: await listAll(gateway, commandLineContext(), 'resourceTemplates', options.family),
    }))
    const rows = [...found.resources, ...found.resourceTemplates].map(
      ({ uri, uriTemplate, mimeType, name }) => [uri ?? uriTemplate, mimeType, name].map(asString),
    )
    report(found, () => output.table(['URI', 'TYPE', 'NAME'], rows, 'There are no resources.'))
  })

  const prompt = callingCommand(
    program,
    'prompt <name> [json]',
    'print the messages of a prompt, with arguments given as JSON',
  )
  act<{ json?: boolean }>(prompt, async ({ workspace, options, report, args: [name = '', json = '{}'] }) => {
    const given = parseInput(promptArgumentsSchema, parseJson(json))
    const result = await ask(prompt, workspace, { method: 'prompts/get', name, arguments: given })
    if (options.json) report(promptResult(result), () => '')
    else printResult(result, output)
  })

  const read = callingCommand(program, 'read <uri>', 'print a resource of an MCP source')
  act<{ json?: boolean }>(read, async ({ workspace, options, report, args: [uri = ''] }) => {
    const result = await ask(read, workspace, { method: 'resources/read', uri })
    if (options.json) report(readResult(result), () => '')
    else printResult(result, output)
  })

  function ask(asking: CliCommand, workspace: Workspace, request: ContentRequest): Promise<CallToolResult> {
    const stopping = new AbortController()
    void program.runtime.stopSignal().then(() => stopping.abort())
    const context = commandLineContext({ isReadByPerson: !asking.opts().json })
    return asking.withGateway(withoutDefaultLimits(workspace, asking), (gateway) =>
      askServer(gateway, context, request, stopping.signal),
    )
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    throw new ToolprismError('invalid', `The arguments must be JSON, such as '{"city": "Oslo"}'.`)
  }
}

/** An optional one ends in `?`. */
function argumentNames(prompt: JsonObject): string {
  const names = asArray(prompt.arguments).map(asObject)
  return names.map(({ name, required }) => `${name}${required ? '' : '?'}`).join(', ')
}

function summaryOf({ description, title }: JsonObject): string {
  return shorten(asString(description ?? title).replace(/\s+/g, ' '), MAX_DESCRIPTION_LENGTH)
}
