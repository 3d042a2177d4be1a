import { z } from 'zod'
import { listRevisions, rollBack } from '../../operations/history.ts'
import { asYaml, exportCatalog } from '../../sources/catalog-file/export.ts'
import { type DocumentedEndpoint, documented, dryRunField, previewFields } from './endpoint.ts'

export const CATALOG_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'exportCatalog',
    method: 'GET',
    path: '/export',
    summary: 'Export the catalog as a catalog file, without secrets',
    command: 'export',
    run: async ({ workspace }) => ({ file: asYaml(await exportCatalog(workspace)) }),
  }),
  documented({
    id: 'applyCatalog',
    method: 'POST',
    path: '/apply',
    summary: 'Update the catalog to match a catalog file',
    description:
      "Through the API, the file cannot add a stdio server, or read the host's files or environment variables.",
    command: 'apply',
    input: z.strictObject({
      file: z.string().describe('The content of the file, as YAML or JSON'),
      prune: z.boolean().optional().describe('Remove everything that is not in the file'),
      dryRun: dryRunField,
    }),
    run: ({ workspace: { settings, actor }, gateway, input: { file, prune, dryRun } }) =>
      gateway.imports.run({ settings, actor, catalogFile: file, prune, dryRun }),
  }),
  documented({
    id: 'listRevisions',
    method: 'GET',
    path: '/history',
    summary: "List the catalog's revisions",
    command: 'history',
    run: async ({ workspace }) => ({ revisions: await listRevisions(workspace) }),
  }),
  documented({
    id: 'rollBack',
    method: 'POST',
    path: '/rollback',
    summary: 'Roll the catalog back to the previous or a given revision',
    command: 'rollback',
    input: z.strictObject({
      revision: z
        .int()
        .positive()
        .optional()
        .describe('The revision to go back to. By default, the previous one'),
      stopRefresh: z
        .boolean()
        .optional()
        .describe('Remove the refresh schedules that would undo the rollback'),
      confirm: z
        .boolean()
        .optional()
        .describe('Confirms a rollback that changes the rules. Not needed with `preview`'),
      ...previewFields,
    }),
    run: ({ workspace, input }) => rollBack(workspace, input, 'denied'),
  }),
]
