/** The shape of `toolprism.yaml`. The JSON Schema for editors is made from it. */
import {
  familyOverrideSchema,
  httpUrlSchema,
  nameSchema,
  savedViewSchema,
  sourceSettingsSchema,
  toolOverrideSchema,
  viewNameSchema,
} from '@toolprism/catalog'
import { z } from 'zod'

export const LOCATIONS = ['file', 'url', 'mcp', 'command', 'starter'] as const
const scalar = z.string()
const texts = z.record(z.string(), scalar)

const sourceEntrySchema = z.strictObject({
  file: z
    .string()
    .min(1)
    .optional()
    .describe('An OpenAPI document or a saved tool list, relative to this file'),
  url: httpUrlSchema.optional().describe('The address of an OpenAPI document or a saved tool list'),
  mcp: httpUrlSchema.optional().describe('The address of an MCP server'),
  command: z.string().min(1).optional().describe('The program of an MCP server over stdio'),
  args: z.array(scalar).optional().describe("The command's arguments"),
  env: texts.optional().describe("The command's environment variables"),
  plainEnv: z
    .array(z.string())
    .optional()
    .describe('The variables that are no secret, and so are not encrypted'),
  cwd: z.string().optional().describe("Where the command runs; by default this file's folder"),
  starter: z.literal(true).optional().describe("The starter catalog's source of this name"),
  secrets: texts
    .optional()
    .describe(
      'Credentials by scheme, such as bearer or header:X-Api-Key. An empty one leaves what is stored',
    ),
  ...sourceSettingsSchema.shape,
})
export type SourceEntry = z.infer<typeof sourceEntrySchema>

/** The schema of an entry in each section. */
export const SECTIONS = {
  sources: sourceEntrySchema,
  tools: toolOverrideSchema,
  families: familyOverrideSchema,
  views: savedViewSchema,
}

export const catalogFileSchema = z.strictObject({
  $schema: z.string().optional(),
  sources: z.record(nameSchema, SECTIONS.sources).optional().describe('The sources, by name'),
  tools: z.record(z.string(), SECTIONS.tools).optional().describe("Overrides, by the tool's name"),
  families: z.record(z.string(), SECTIONS.families).optional().describe("Overrides, by the family's name"),
  views: z
    .record(viewNameSchema, SECTIONS.views)
    .optional()
    .describe('Saved views, served at /mcp/view/NAME'),
})
export type CatalogFile = z.infer<typeof catalogFileSchema>

export function editorSchema(): object {
  return z.toJSONSchema(catalogFileSchema.meta({ title: 'Toolprism catalog' }), {
    target: 'draft-7',
    io: 'input',
    override: ({ zodSchema, jsonSchema, path }) => {
      // A variable may stand for any part of a URL.
      if (jsonSchema.format === 'uri') delete jsonSchema.format
      // An unquoted number among these is read as the text that was written.
      const isInTexts =
        ['headers', 'serverVariables', 'arguments'].includes(String(path.at(-2))) &&
        path.at(-1) !== 'propertyNames'
      if (zodSchema === scalar || isInTexts)
        Object.assign(jsonSchema, { type: ['string', 'number', 'boolean'] })
    },
  })
}
