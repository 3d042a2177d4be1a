import { z } from 'zod'
import { component, flag, integer, text, texts, time } from './fields.ts'
import { contentCounts, sourceProblem } from './source-responses.ts'

const change = z.enum(['added', 'changed', 'removed'])

const toolCounts = {
  added: integer('The number of added tools'),
  changed: integer('The number of changed tools'),
  removed: integer('The number of removed tools'),
}

const sourceReport = component('SourceReport', 'What a change did to one source', {
  name: text(),
  title: text(),
  status: z.enum(['added', 'updated', 'unchanged', 'removed']),
  tools: integer('The number of tools'),
  content: contentCounts.optional(),
  addresses: texts('The base URLs that calls are sent to, with tokens redacted'),
  foundAt: text("The document's path, if it was found from another URL").optional(),
  ...toolCounts,
  changedSettings: z
    .array(z.object({ name: text(), from: z.unknown().optional(), to: z.unknown().optional() }))
    .describe('The changed settings and `location`, with tokens redacted'),
  skipped: z
    .array(z.object({ operation: text(), reason: text() }))
    .describe('The operations that could not be imported'),
  warnings: texts(),
  advice: texts('The problems, each with the command that fixes it'),
  problems: z.array(sourceProblem),
})

const toolGain = component('ToolGain', 'The views and callers that get access to the same new tools', {
  source: text(),
  tools: texts(),
  views: texts(),
  keys: texts(),
  groups: texts('Groups of company sign-in').optional(),
  people: texts().optional(),
  scopes: texts('OAuth scopes of `--oidc-scopes`').optional(),
  local: flag('True if callers without a key get the tools, although they exclude others').optional(),
  excludesOthers: flag('True if they exclude other tools of the source, so the access may be unintended'),
})

const waitingChange = component('WaitingChange', "A change to a source's tools that is waiting for review", {
  source: text(),
  id: text('Send this ID to accept or reject exactly this change'),
  isRejected: flag(),
  added: texts('The added tools'),
  changed: texts('The changed tools'),
  removed: texts('The removed tools'),
  blocked: texts('The published tools that cannot be called while the change is waiting'),
  newReads: texts('The tools that were writes, and would become read-only'),
  newHarmless: texts('The destructive tools that would no longer need approval under `--ask destructive`'),
  gains: z.array(toolGain),
})

const inputProblem = component('InputProblem', 'A file, URL or server that was not imported', {
  input: text(),
  reason: text(),
})

const changeReport = component('ChangeReport', 'What a change did to the catalog, or would do in a dry run', {
  revision: integer("The catalog's revision number"),
  published: flag('False after a dry run, and if nothing changed'),
  preview: text(
    'After a dry run: an ID for exactly this change, for endpoints that take `preview`',
  ).optional(),
  ...toolCounts,
  skipped: integer('The number of operations that could not be imported'),
  sources: z.array(sourceReport),
  changes: z
    .array(
      z.object({
        name: text(),
        source: text(),
        change,
        breaking: texts('Reasons why a call that worked before may now fail'),
      }),
    )
    .describe('The added, changed and removed tools'),
  entries: z
    .array(z.object({ name: text('The path in a catalog file, such as views.support'), change }))
    .describe('The changed views, and the changed customizations of tools and families'),
  unfitArguments: z
    .array(z.object({ source: text(), text: text() }))
    .optional()
    .describe('Warnings about fixed arguments that no longer fit their document'),
  gains: z.array(toolGain).optional(),
  waiting: z.array(waitingChange).optional(),
  rules: z
    .array(
      z.object({
        change: z.enum(['added', 'removed', 'moved']),
        position: integer('Starts at 1. A removed rule has its old position'),
        text: text(),
      }),
    )
    .optional()
    .describe('The changed rules'),
  ruleWarnings: texts('Warnings about rules that name an unknown tool, argument or caller').optional(),
  keys: z
    .array(
      z.object({
        name: text(),
        change: z
          .enum(['changed', 'widened', 'missing', 'kept', 'dropped'])
          .describe('`missing`: not created yet. `kept`: narrower than the file. `dropped`: not in the file'),
        text: text(),
      }),
    )
    .optional()
    .describe('What a catalog file did to the keys'),
  secrets: z
    .array(z.object({ source: text(), scheme: text(), change: z.enum(['replaced', 'removed']) }))
    .describe('The replaced and removed credentials'),
  failures: z.array(inputProblem).describe('The inputs that failed'),
  ignored: z
    .array(inputProblem)
    .describe('What was skipped or left unchanged, such as sources that a catalog file does not name'),
})

const textChange = component('TextChange', 'The old and new text of one part of a source', {
  kind: z.enum(['source', 'tool', 'prompt', 'template', 'schema']),
  name: text(),
  change,
  fields: z
    .array(
      z.object({
        name: text(),
        passages: z
          .array(z.array(z.object({ before: text().nullable(), after: text().nullable() })))
          .describe('Each passage is a list of old and new lines. A side without a line is null'),
      }),
    )
    .describe('The fields that differ'),
})

const revision = component('Revision', 'A published state of the catalog', {
  revision: integer(),
  at: time(),
  actor: text('Who made the change'),
  summary: text(),
  sources: integer('The number of sources'),
  tools: integer('The number of tools'),
})

export const CHANGE_RESPONSES = {
  importSource: changeReport,
  importStarter: changeReport,
  refreshSource: changeReport,
  configureSource: changeReport,
  removeSource: changeReport,

  showChange: z.object({
    waiting: waitingChange
      .extend({ texts: z.array(textChange) })
      .nullable()
      .describe('Null if no change is waiting'),
  }),
  acceptChange: changeReport,
  rejectChange: changeReport,

  exportCatalog: z.object({ file: text('The catalog file, as YAML') }),
  applyCatalog: changeReport,
  listRevisions: z.object({ revisions: z.array(revision) }),
  rollBack: changeReport.extend({
    refreshes: z
      .array(
        z.object({
          source: text(),
          every: text(
            'The interval. Null for an MCP server that is reloaded when it announces new tools',
          ).nullable(),
          next: time('Null if the refresh is due now, or has no schedule').nullable(),
        }),
      )
      .describe('The automatic refreshes that may undo the rollback'),
    tiedKeys: z
      .array(z.object({ name: text(), view: text() }))
      .describe('The keys that are limited to a view that the rollback adds, changes or removes'),
  }),

  addRule: changeReport,
  replaceRule: changeReport,
  moveRule: changeReport,
  removeRule: changeReport,
}
