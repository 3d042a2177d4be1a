import { sourceSettingsSchema } from '@toolprism/catalog'
import { z } from 'zod'
import { component, flag, integer, text, texts, time } from './fields.ts'

export const contentCounts = component(
  'ContentCounts',
  'The number of prompts and resources of an MCP source',
  {
    prompts: integer(),
    resources: integer('Missing until the list is stored, as in the dry run of an import').optional(),
    resourceTemplates: integer(),
    notServed: text('Why clients do not get the prompts and resources').optional(),
  },
)

export const sourceProblem = component('SourceProblem', "Something to fix before a source's tools work", {
  kind: z.enum([
    'no_operations',
    'no_server',
    'private_address',
    'wrong_filter',
    'no_credential',
    'new_origin',
    'needs_review',
  ]),
  text: text("The problem, as the end of a sentence that starts with the source's name"),
  offersLogin: flag('True if connecting an account with OAuth would also fix it').optional(),
})

export const sourceState = z.enum([
  'has_tools',
  'has_content',
  'has_none',
  'needs_credential',
  'refused',
  'unreachable',
  'not_understood',
  'not_asked',
])

const oauthFlow = {
  tokenUrl: text().optional(),
  scopes: texts('The OAuth scopes that the operations need').optional(),
}

const scheme = component('SecurityScheme', 'How an API expects a credential', {
  kind: z.enum(['bearer', 'basic', 'header', 'query', 'cookie', 'env', 'oauth2']),
  name: text('The name of the header, query parameter, cookie or environment variable').optional(),
  prefix: text('A word to send before the credential in a header, such as token').optional(),
  ...oauthFlow,
  password: z.object(oauthFlow).optional().describe('The OAuth password flow'),
  consent: z
    .object({ ...oauthFlow, authorizationUrl: text().optional(), openIdConnectUrl: text().optional() })
    .optional()
    .describe('The OAuth authorization code flow'),
})

const source = component('Source', 'An imported API or MCP server', {
  id: text('A later source with the same name gets a different ID'),
  name: text(),
  title: text(),
  description: text(),
  kind: z.enum(['openapi', 'tool-list', 'mcp']),
  tools: integer('The number of tools'),
  content: contentCounts.optional(),
  skipped: integer('The number of operations that could not be imported'),
  location: text('The file, URL or command that the source was imported from'),
  locationType: z.enum(['file', 'url', 'upload', 'starter', 'mcp', 'command']),
  refreshable: flag('Whether a refresh can reload the source'),
  isPerCaller: flag('Whether each caller has its own server process or MCP session'),
  offersConsent: flag('Whether the source may support connecting an account with OAuth'),
  origins: texts('The origins that calls are sent to'),
  schemes: z.record(z.string(), scheme).describe('The security schemes, by name'),
  settings: component(
    'SourceSettings',
    "A source's settings. Responses redact the secrets in them",
    sourceSettingsSchema.shape,
  ),
  state: sourceState,
  cause: text('The reason for the state, or an empty string'),
  at: time('When the state was last recorded').nullable(),
  advice: texts('The problems, each with the command that fixes it'),
  problems: z.array(sourceProblem),
})

const logLine = component('SourceLogLine', "A line of an MCP server's log", {
  at: time(),
  replica: text('The host and process of the gateway that was connected to the server'),
  level: text("The MCP log level, or stderr, or gateway for the gateway's own notes"),
  text: text(),
})

const secret = component('Secret', 'A stored credential, without its value', {
  source: text(),
  scheme: text(),
  key: text('The only key or person that uses the credential. Null if it is shared').nullable(),
  origins: texts('The origins that the credential is sent to'),
  unconfirmed: texts('New origins of the source, which do not get the credential until you confirm them'),
  updatedAt: time(),
})

const connection = component('Connection', 'An account that is connected to a source with OAuth', {
  source: text(),
  owner: text('The key or person that uses the account. Null for the whole gateway').nullable(),
  ownerLabel: text("The person's name and email address").optional(),
  issuer: text('The OAuth provider'),
  scopes: texts('The granted OAuth scopes'),
  state: z.enum(['connected', 'refused', 'needs_scope']),
  connectedAt: time(),
})

export const SOURCE_RESPONSES = {
  listSources: z.object({ sources: z.array(source) }),
  readSourceLog: z.object({ lines: z.array(logLine) }),

  listSecrets: z.object({ secrets: z.array(secret) }),
  setSecret: z.object({
    source: text(),
    scheme: text(),
    origins: secret.shape.origins,
    tokenUrl: text('For OAuth, the URL that access tokens are fetched from').optional(),
  }),
  removeSecret: z.object({ removed: integer('The number of removed credentials') }),
  confirmSecret: z.object({ origins: texts('The origins that the credentials are now sent to') }),

  listConnections: z.object({ connections: z.array(connection) }),
  makeConnectLink: z.object({
    link: text('The URL to open in a browser'),
    expiresAt: time(),
    redirectUri: text('The redirect URI to register at the provider'),
  }),
  removeConnection: z.object({
    revocation: z
      .enum(['done', 'not_offered', 'failed', 'shared'])
      .describe(
        'Whether the provider revoked the tokens. `shared`: not asked, as another connection needs them',
      ),
  }),
  setOAuthClient: z.object({
    source: text(),
    clientId: text(),
    tokenUrl: text('The only URL that the client secret is sent to'),
  }),
}
