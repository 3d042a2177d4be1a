/** The parts of a manifest that people write. The schemas check them where they come in: flags, files and the API. */
import { z } from 'zod'
import { MARKS } from './edition.ts'
import { MODES } from './modes.ts'
import { TOOL_NAME } from './names.ts'
import { parseDuration, parseRate, parseSize } from './quantities.ts'
import { hasUserInfo } from './user-info.ts'

export const nameSchema = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,63}$/, 'must be lower-case letters, digits, _ and -, and start with a letter')
/** A view's name is only a step of a URL, so it may be in any script. */
export const viewNameSchema = z
  .string()
  .regex(
    /^[\p{Ll}\p{Lm}\p{Lo}][\p{Ll}\p{Lm}\p{Lo}\p{M}\p{N}\p{Join_Control}·・_-]{0,63}$/u,
    'must be up to 64 lower-case letters, digits, _ and -, and start with a letter',
  )
const quantity = (parse: (text: string) => unknown, message: string): z.ZodString =>
  z.string(message).refine(parse, message)
export const durationSchema = quantity(parseDuration, 'must be a duration such as 30s, 10min, 12h or 30d')
export const rateSchema = quantity(parseRate, 'must be a rate such as 10/s, 100/min, 1000/hour or 5000/day')
/** The least limit on a result that leaves room for its notes. */
const MIN_RESULT_BYTES = 1000
const RESULT_SIZE = `must be a size such as 50000 or 200KB, of at least ${MIN_RESULT_BYTES} bytes`
/** In a file or in JSON, a number of bytes needs no quotes. */
const resultSizeSchema = z
  .union([z.string(), z.int()], RESULT_SIZE)
  .refine((size) => (parseSize(String(size)) ?? 0) >= MIN_RESULT_BYTES, RESULT_SIZE)
export const httpUrlSchema = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true })
  .refine((url) => !hasUserInfo(url), 'may not hold a user or password: store that as a credential')
const words = z.array(z.string().trim().min(1).max(200)).max(500)
const fixedArguments = z.record(
  z.string().min(1).max(200),
  z.string('must be text. Write a list or an object as JSON, in quotes').max(10_000),
)
/** Values by the argument's name. Each is text, which the argument's schema converts. */
export type FixedArguments = z.infer<typeof fixedArguments>

/** Every revision holds these settings, so they must stay small. */
export const MAX_FILE_SETTING = 2 ** 20
const fileText = z.string().max(MAX_FILE_SETTING)

export const sourceSettingsSchema = z.strictObject({
  baseUrl: httpUrlSchema.optional().describe('Replaces every server in the document, base path included'),
  serverVariables: z
    .record(z.string(), z.string())
    .optional()
    .describe("Values for the document's server variables"),
  allowPrivate: z.boolean().optional().describe('Lets the source reach loopback and private addresses'),
  ownAccount: z
    .boolean()
    .optional()
    .describe('Requires each caller to connect their own account, instead of a shared one'),
  oauthIssuer: httpUrlSchema
    .optional()
    .describe('The OAuth provider to sign in with, if the source does not specify one'),
  oauthScopes: z
    .array(z.string().regex(/^[!#-\x5b\x5d-~]{1,300}$/, 'must be one scope, without spaces or quotes'))
    .max(200)
    .optional()
    .describe('The OAuth scopes to request at login'),
  title: z.string().trim().min(1).max(200).optional().describe("Replaces the document's title"),
  familyBy: z.enum(['source', 'tag']).optional().describe('With "tag", each tag is a family'),
  prefix: z.boolean().optional().describe("Whether tool names start with the source's name"),
  keepSlashes: z.boolean().optional().describe('Leaves the slashes in path values unencoded'),
  overlay: fileText
    .optional()
    .describe('An OpenAPI Overlay that corrects the document, as YAML or JSON text'),
  ca: fileText.optional().describe('Additional CA certificates to trust for this source, as PEM text'),
  clientCert: fileText.optional().describe('A client certificate for mutual TLS, as PEM text'),
  clientKey: fileText
    .optional()
    .describe('The private key of the client certificate, as PEM text. It is stored encrypted'),
  headers: z
    .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^[\t\x20-\x7e]*$/))
    .optional()
    .describe('Headers sent with every request'),
  arguments: fixedArguments
    .optional()
    .describe('Argument values that are always sent. Callers cannot see or set them'),
  timeout: durationSchema.optional().describe('The timeout for a call, including its time in the queue'),
  maxResult: resultSizeSchema.optional().describe('The maximum size of a text result'),
  concurrency: z.int().positive().optional().describe('The maximum number of concurrent calls'),
  rate: rateSchema.optional().describe('The rate limit, for all keys together'),
  refresh: durationSchema.optional().describe('How often a URL or MCP source is refreshed'),
  perCaller: z.boolean().optional().describe('Gives each caller its own server process or MCP session'),
  elicitation: z
    .boolean()
    .optional()
    .describe('With false, an MCP server is told that it cannot ask its user'),
  roots: z
    .array(z.string().min(1).max(4096))
    .max(100)
    .optional()
    .describe('The folders to report when an MCP server asks for roots'),
  review: z.boolean().optional().describe('Holds every change to its tools until an admin accepts it'),
  logArguments: z
    .boolean()
    .optional()
    .describe("Stores each call's arguments in the call log, with secrets redacted"),
  include: words.optional().describe('Only tools that match one of these patterns'),
  exclude: words.optional().describe('Leaves out the tools that match one of these patterns'),
  readOnlyTools: words.optional().describe('Marks the tools that match one of these patterns as read-only'),
  enabledTools: words
    .optional()
    .describe("The only tools that a client's file switches on, by the server's names"),
  disabledTools: words
    .optional()
    .describe("The tools that a client's file switches off, by the server's names"),
  names: z
    .record(z.string(), z.string().regex(TOOL_NAME))
    .optional()
    .describe('Tool names, by "METHOD /path" or by the upstream tool\'s name'),
})

/** A variable with a secret name, from which a catalog file has filled a setting. */
export interface SecretVariable {
  /** `baseUrl`, `serverVariables.NAME` or `arguments.NAME`. */
  path: string
  name: string
  value: string
}

export type SourceSettings = z.infer<typeof sourceSettingsSchema> & {
  /** Nobody writes this setting, and it is never shown. */
  secretVariables?: SecretVariable[] | undefined
}

const scopeSchema = z.strictObject({
  families: words.optional().describe('Whole families'),
  groups: words.optional().describe('Groups, as family/group'),
  include: words
    .optional()
    .describe('Patterns for a name, operation id, "GET /path", family or family/group, with * for any text'),
  exclude: words.optional().describe('Patterns for the tools to leave out'),
  readOnly: z.boolean().optional().describe('Only read-only tools'),
})
/** Families, groups and patterns add up; exclusions and `readOnly` take away. Empty, it is everything. */
export type Scope = z.infer<typeof scopeSchema>

export const savedViewSchema = scopeSchema
  .extend({
    mode: z.enum(MODES).optional().describe('How clients see the tools'),
    instructions: z.string().max(2000).optional().describe('What the model is told about this view'),
    pinned: words.max(50).optional().describe('Tools that are listed in every mode'),
  })
  .refine(({ families, groups, include }) => {
    const given = [families, groups, include].filter((list) => list !== undefined)
    return given.length === 0 || given.flat().length > 0
  }, 'families, groups and include name nothing. For a view of every tool, leave them out')
export type SavedView = z.infer<typeof savedViewSchema>

export const toolOverrideSchema = z.strictObject({
  description: z.string().trim().min(1).max(2000).optional().describe("Replaces the document's description"),
  keywords: words.max(50).optional().describe('Additional search keywords'),
  disabled: z.boolean().optional().describe('Hides the tool from every view'),
  mark: z.enum(MARKS).optional().describe("Replaces the tool's annotation"),
  arguments: fixedArguments
    .optional()
    .describe('Fixed arguments of this tool. They override those of its source'),
})
export type ToolOverride = z.infer<typeof toolOverrideSchema>

export const familyOverrideSchema = z.strictObject({
  aliases: words.max(50).optional().describe('Other names that a query may use for the family'),
})
export type FamilyOverride = z.infer<typeof familyOverrideSchema>
