import {
  httpUrlSchema,
  isText,
  mapValues,
  nameSchema,
  type PreviewOptions,
  sourceSettingsSchema,
  stringifyExact,
  ToolprismError,
  withChanges,
} from '@toolprism/catalog'
import { z } from 'zod'
import { documentSecrets, mcpLocation, splitSecrets } from '../../credentials/extract-secrets.ts'
import { importForOverlay } from '../../operations/change-overlay.ts'
import { configureSource, settingChangesSchema } from '../../operations/configure-source.ts'
import { readSourceLog, sourceLogQuery } from '../../operations/source-log.ts'
import { listSources, removeSources } from '../../operations/sources.ts'
import type { ChangeReport } from '../../sources/changes/change-report.ts'
import { expectationSchema, writtenExpectationSchema } from '../../sources/changes/expectation.ts'
import { type ImportInput, serverInput, starterInputs, urlInput } from '../../sources/import/inputs.ts'
import { type ApiRequest, type DocumentedEndpoint, documented, previewFields } from './endpoint.ts'

const importSchema = z.strictObject({
  url: httpUrlSchema
    .optional()
    .describe('The URL of a document, of a web page that shows it, or of the service'),
  mcp: httpUrlSchema.optional().describe('The URL of an MCP server, instead of `url`. It requires `name`'),
  document: z
    .union([z.string(), z.record(z.string(), z.unknown())])
    .optional()
    .describe('The document itself, instead of `url`'),
  filename: z.string().max(200).optional().describe("The document's file name, which gives the default name"),
  name: nameSchema.optional().describe("The source's name"),
  documentHeaders: z
    .record(z.string(), z.string())
    .optional()
    .describe('Headers for downloading `url`. They are stored encrypted, and never sent with calls'),
  settings: z
    .strictObject(mapValues<z.ZodType, z.ZodType>(sourceSettingsSchema.shape, (setting) => setting.nullish()))
    .optional()
    .describe("The source's settings. Settings that you omit stay unchanged, and null removes a setting"),
  expect: expectationSchema,
  ...previewFields,
})

function inputOf({
  url,
  mcp,
  document,
  filename = 'openapi',
  name,
  settings = {},
  documentHeaders,
  expect,
}: z.infer<typeof importSchema>): ImportInput {
  if ([url, mcp, document].filter((given) => given !== undefined).length !== 1)
    throw new ToolprismError('invalid', 'Give one of url, mcp and document.')
  if (mcp && !name) throw new ToolprismError('invalid', 'An MCP server needs a name.')
  const bytes = Buffer.from(isText(document) ? document : stringifyExact(document ?? ''))
  const input: ImportInput = url ? urlInput(url) : { location: { type: 'upload' }, label: filename, bytes }
  const split = splitSecrets(withChanges({}, settings))
  const given = { name, ...split, secrets: { ...split.secrets, ...documentSecrets(documentHeaders) } }
  const unset = Object.keys(settings).filter((setting) => settings[setting] === null)
  return { ...(mcp ? serverInput(mcpLocation(mcp), given) : { ...input, ...given }), unset, expect }
}

async function runImport(
  { workspace, gateway, signal }: ApiRequest<unknown>,
  inputs: ImportInput[],
  { dryRun, preview }: PreviewOptions = {},
): Promise<ChangeReport> {
  const { settings, actor } = workspace
  const report = await gateway.imports.run({ settings, actor, inputs, dryRun, preview }, signal)
  const [failure] = report.failures
  if (failure && report.sources.length === 0)
    throw new ToolprismError('invalid', `${failure.input}: ${failure.reason}`)
  return report
}

export const SOURCE_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listSources',
    method: 'GET',
    path: '/sources',
    summary: 'List the sources and their states',
    command: 'sources',
    run: async ({ workspace }) => ({ sources: await listSources(workspace) }),
  }),
  documented({
    id: 'importSource',
    method: 'POST',
    path: '/sources',
    summary: 'Add or update a source from a URL, an uploaded document or an MCP server over HTTP',
    description: 'Give exactly one of `url`, `mcp` and `document`.',
    command: 'import',
    input: importSchema,
    run: (request) => runImport(request, [inputOf(request.input)], request.input),
  }),
  documented({
    id: 'importStarter',
    method: 'POST',
    path: '/starter',
    summary: 'Add the starter APIs',
    command: 'import --starter',
    run: async (request) => runImport(request, await starterInputs()),
  }),
  documented({
    id: 'refreshSource',
    method: 'POST',
    path: '/sources/{name}/refresh',
    summary: 'Reload a URL or MCP source',
    description: 'If the source fails or returns no tools, it keeps its current tools.',
    command: 'refresh',
    input: z.strictObject({
      ...previewFields,
      recordState: z.boolean().optional().describe("With `dryRun`, still save the source's state"),
    }),
    run: async ({ gateway, workspace, name, input, signal }) => {
      await gateway.catchUp()
      const report = await gateway.refresher.refresh(name, workspace.actor, input, signal)
      const [failure] = report.failures
      if (failure) throw new ToolprismError('upstream', failure.reason)
      return report
    },
  }),
  documented({
    id: 'readSourceLog',
    method: 'GET',
    path: '/sources/{name}/log',
    summary: "Get an MCP server's latest stderr output and log messages, oldest first",
    command: 'log source',
    input: sourceLogQuery,
    run: async ({ workspace, name, input }) => ({ lines: await readSourceLog(workspace, name, input) }),
  }),
  documented({
    id: 'configureSource',
    method: 'PATCH',
    path: '/sources/{name}',
    summary: "Change a source's settings",
    description:
      'Settings that you omit stay unchanged. Null removes a setting, a header, a server variable or a fixed argument.',
    command: 'configure',
    input: settingChangesSchema.extend({ expect: expectationSchema, ...previewFields }),
    run: async (request) => {
      const { workspace, name } = request
      const { expect, dryRun, preview, ...changes } = request.input
      const reimport = await importForOverlay(workspace, name, changes, expect)
      if (reimport) return runImport(request, [reimport], { dryRun, preview })
      return configureSource(workspace, name, changes, 'denied', { expect, dryRun, preview })
    },
  }),
  documented({
    id: 'removeSource',
    method: 'DELETE',
    path: '/sources/{name}',
    summary: 'Remove a source and its credentials',
    command: 'remove',
    input: z.strictObject({ expect: writtenExpectationSchema }),
    run: ({ workspace, name, input }) => removeSources(workspace, [name], input.expect),
  }),
]
