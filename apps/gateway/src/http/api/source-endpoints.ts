import {
  httpUrlSchema,
  mapValues,
  nameSchema,
  sourceSettingsSchema,
  ToolprismError,
} from '@toolprism/catalog'
import { z } from 'zod'
import { mcpLocation } from '../../credentials/extract-secrets.ts'
import { configureSource } from '../../operations/configure-source.ts'
import { listRevisions, rollBack } from '../../operations/history.ts'
import { confirmSecrets, listSecrets, removeSecret, setSecret } from '../../operations/secrets.ts'
import { listSources, removeSources } from '../../operations/sources.ts'
import { asYaml, exportCatalog } from '../../sources/catalog-file/export.ts'
import type { ChangeReport } from '../../sources/changes/change-report.ts'
import {
  type ImportInput,
  serverInput,
  splitSecrets,
  starterInputs,
  urlInput,
} from '../../sources/import/inputs.ts'
import { type ApiRequest, type Endpoint, endpoint } from './endpoint.ts'

const dryRun = z.boolean().optional().describe('Only report what would change')
const secretTarget = {
  scheme: z
    .string()
    .optional()
    .describe("One of the document's schemes, or bearer, basic, oauth2, header:NAME, query:NAME"),
  key: z.string().optional().describe('The one key that uses this credential'),
}

const importSchema = z.strictObject({
  url: httpUrlSchema.optional().describe('The address of an OpenAPI document or a saved tool list'),
  mcp: httpUrlSchema.optional().describe('The address of an MCP server, instead of a url. It needs a name'),
  document: z
    .union([z.string(), z.record(z.string(), z.unknown())])
    .optional()
    .describe('The document itself, instead of a url'),
  filename: z.string().max(200).optional().describe("The document's file name, which gives the default name"),
  name: nameSchema.optional(),
  settings: sourceSettingsSchema.optional(),
  dryRun,
})

function inputOf({
  url,
  mcp,
  document,
  filename = 'openapi',
  name,
  settings = {},
}: z.infer<typeof importSchema>): ImportInput {
  if ([url, mcp, document].filter((given) => given !== undefined).length !== 1)
    throw new ToolprismError('invalid', 'Give one of url, mcp and document.')
  if (mcp && !name) throw new ToolprismError('invalid', 'An MCP server needs a name.')
  const bytes = Buffer.from(typeof document === 'string' ? document : JSON.stringify(document ?? ''))
  const input: ImportInput = url ? urlInput(url) : { location: { type: 'upload' }, label: filename, bytes }
  const given = { name, ...splitSecrets(settings) }
  return mcp ? serverInput(mcpLocation(mcp), given) : { ...input, ...given }
}

async function runImport(
  { workspace, imports }: ApiRequest<unknown>,
  inputs: ImportInput[],
  dryRun?: boolean,
): Promise<ChangeReport> {
  const report = await imports.run({ settings: workspace.settings, actor: workspace.actor, inputs, dryRun })
  const [failure] = report.failures
  if (failure && report.sources.length === 0)
    throw new ToolprismError('invalid', `${failure.input}: ${failure.reason}`)
  return report
}

export const SOURCE_ENDPOINTS: Endpoint[] = [
  endpoint({
    id: 'listSources',
    method: 'GET',
    path: '/sources',
    summary: 'List the sources, each with its state',
    run: async ({ workspace }) => ({ sources: await listSources(workspace) }),
  }),
  endpoint({
    id: 'importSource',
    method: 'POST',
    path: '/sources',
    summary: 'Add or update a source from a URL, an uploaded document or an MCP server over HTTP',
    input: importSchema,
    run: (request) => runImport(request, [inputOf(request.input)], request.input.dryRun),
  }),
  endpoint({
    id: 'importStarter',
    method: 'POST',
    path: '/starter',
    summary: 'Add the starter catalog',
    run: async (request) => runImport(request, await starterInputs()),
  }),
  endpoint({
    id: 'refreshSource',
    method: 'POST',
    path: '/sources/{name}/refresh',
    summary: 'Read a URL or MCP source again; one that fails or comes back empty keeps its tools',
    input: z.strictObject({ dryRun }),
    run: async ({ gateway, workspace, name, input }) => {
      await gateway.catchUp()
      const report = await gateway.refresher.refresh(name, workspace.actor, input.dryRun)
      const [failure] = report.failures
      if (failure) throw new ToolprismError('upstream', failure.reason)
      return report
    },
  }),
  endpoint({
    id: 'configureSource',
    method: 'PATCH',
    path: '/sources/{name}',
    summary: 'Change the settings of a source; null removes one',
    input: z.strictObject(
      mapValues<z.ZodType, z.ZodType>(sourceSettingsSchema.shape, (setting) => setting.nullish()),
    ),
    run: ({ workspace, name, input }) => configureSource(workspace, name, input),
  }),
  endpoint({
    id: 'removeSource',
    method: 'DELETE',
    path: '/sources/{name}',
    summary: 'Remove a source and its credentials',
    run: ({ workspace, name }) => removeSources(workspace, [name]),
  }),
  endpoint({
    id: 'listSecrets',
    method: 'GET',
    path: '/secrets',
    summary: 'List the stored credentials, without their values',
    run: async ({ workspace }) => ({ secrets: await listSecrets(workspace) }),
  }),
  endpoint({
    id: 'setSecret',
    method: 'PUT',
    path: '/sources/{name}/secret',
    summary: 'Store a credential for a source',
    input: z.strictObject({ secret: z.string(), ...secretTarget }),
    run: ({ workspace, name, input: { secret, ...target } }) =>
      setSecret(workspace, { source: name, ...target }, secret, 'from the API'),
  }),
  endpoint({
    id: 'removeSecret',
    method: 'DELETE',
    path: '/sources/{name}/secret',
    summary: "Remove a source's credential",
    input: z.strictObject(secretTarget),
    run: ({ workspace, name, input }) => removeSecret(workspace, { source: name, ...input }),
  }),
  endpoint({
    id: 'confirmSecret',
    method: 'POST',
    path: '/sources/{name}/secret/confirm',
    summary: "Let a source's credentials go to the origins that it has now",
    run: ({ workspace, name }) => confirmSecrets(workspace, name),
  }),
  endpoint({
    id: 'exportCatalog',
    method: 'GET',
    path: '/export',
    summary: 'Give the catalog as a catalog file, without its secrets',
    run: async ({ workspace }) => ({ file: asYaml(await exportCatalog(workspace)) }),
  }),
  endpoint({
    id: 'applyCatalog',
    method: 'POST',
    path: '/apply',
    summary:
      'Make the catalog match a catalog file. It can add no command, and read no variable or path of the host',
    input: z.strictObject({
      file: z.string().describe('The content of the file, as YAML or JSON'),
      prune: z.boolean().optional().describe('Remove the sources that the file lacks'),
      dryRun,
    }),
    run: ({ workspace: { settings, actor }, imports, input: { file, prune, dryRun } }) =>
      imports.run({ settings, actor, catalogFile: file, prune, dryRun }),
  }),
  endpoint({
    id: 'listRevisions',
    method: 'GET',
    path: '/history',
    summary: "List the catalog's revisions",
    run: async ({ workspace }) => ({ revisions: await listRevisions(workspace) }),
  }),
  endpoint({
    id: 'rollBack',
    method: 'POST',
    path: '/rollback',
    summary: 'Return the catalog to the revision before, or to a named one',
    input: z.strictObject({ revision: z.int().positive().optional(), dryRun }),
    run: ({ workspace, input }) => rollBack(workspace, { ...input, mayAddCommands: false }),
  }),
]
