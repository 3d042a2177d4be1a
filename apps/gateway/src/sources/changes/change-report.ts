import { isDeepStrictEqual } from 'node:util'
import {
  type Catalog,
  countBySource,
  diffRules,
  digest,
  formatSize,
  getOwn,
  type JsonObject,
  type Manifest,
  type Publication,
  type RuleChange,
  type Skipped,
  type Source,
  type ToolChange,
} from '@toolprism/catalog'
import type { Log } from '../../config/log.ts'
import { REDACTED } from '../../credentials/redact.ts'
import { withSecretVariables } from '../../credentials/secret-variables.ts'
import { shownLocation } from '../kinds/source-kinds.ts'
import { basePathWarnings, callAddresses } from './call-addresses.ts'
import { type ContentCounts, countContentOf } from './content-counts.ts'
import { describeGain, type ToolGain } from './describe-gain.ts'
import { newRuleWarnings } from './rule-checks.ts'
import { adviceOn, problemsOf, type SourceProblem } from './source-advice.ts'
import { listedFields } from './source-expectation.ts'
import type { SecretChange } from './source-secrets.ts'
import { toolGains } from './tool-gains.ts'
import type { HolderWorkspace } from './tool-holders.ts'
import type { WaitingChange } from './waiting-change.ts'

export interface InputProblem {
  input: string
  reason: string
}

export interface SourceReport {
  name: string
  title: string
  status: 'added' | 'updated' | 'unchanged' | 'removed'
  tools: number
  content?: ContentCounts | undefined
  /** Where its calls go, base paths included. Tokens are hidden. */
  addresses: string[]
  /** The path of its document, if that was found from another address. */
  foundAt?: string | undefined
  added: number
  changed: number
  removed: number
  /** Its `location` and its settings, where they differ. Tokens are hidden. */
  changedSettings: { name: string; from: unknown; to: unknown }[]
  skipped: Skipped[]
  warnings: string[]
  /** What the operator must still do before its tools work. */
  advice: string[]
  /** The same without the commands. */
  problems: SourceProblem[]
}

/** What a catalog file does to a key. */
export interface KeyChange {
  name: string
  /** A `missing` key is still to be created. A `kept` one stays narrower than the file. A `dropped` one is no longer declared. */
  change: 'changed' | 'widened' | 'missing' | 'kept' | 'dropped'
  text: string
}

/** What a change to the catalog did, or would do. */
export interface ChangeReport {
  revision: number
  published: boolean
  /** After a dry run. Given with the real run, it makes sure that exactly this is published. */
  preview?: string | undefined
  added: number
  changed: number
  removed: number
  skipped: number
  sources: SourceReport[]
  changes: ToolChange[]
  /** Saved views and overrides, named as in a catalog file: `views.support`. */
  entries: { name: string; change: ToolChange['change'] }[]
  /** The fixed arguments that a changed document no longer fits. They are also among their source's `warnings`. */
  unfitArguments?: Publication['warnings']
  /** The views and keys that gain a tool of a source which has changed. */
  gains?: ToolGain[]
  /** What was read, and is kept back for review. */
  waiting?: WaitingChange[]
  rules?: RuleChange[]
  /** Rules that name a tool, an argument or a caller which does not exist. */
  ruleWarnings?: string[]
  keys?: KeyChange[]
  secrets: SecretChange[]
  failures: InputProblem[]
  /** What was passed over, such as the files of a scanned folder that are no API documents. */
  ignored: InputProblem[]
}

function changeBetween(
  before: object | undefined,
  after: object | undefined,
): ToolChange['change'] | undefined {
  if (!before) return 'added'
  if (!after) return 'removed'
  return isDeepStrictEqual(before, after) ? undefined : 'changed'
}

function changedEntries(before: Manifest, after: Manifest): ChangeReport['entries'] {
  return (['views', 'tools', 'families'] as const).flatMap((section) =>
    Object.keys({ ...before[section], ...after[section] }).flatMap((key) => {
      const change = changeBetween(getOwn<object>(before[section], key), getOwn<object>(after[section], key))
      return change ? [{ name: `${section}.${key}`, change }] : []
    }),
  )
}

function changedSettings(
  before: Source | undefined,
  after: Source | undefined,
): SourceReport['changedSettings'] {
  if (!before || !after) return []
  const stored = ({ location, settings }: Source): JsonObject => ({
    ...settings,
    location,
    secretVariables: undefined,
  })
  const [was, now] = [stored(before), stored(after)]
  return Object.keys({ ...was, ...now })
    .filter((name) => !isDeepStrictEqual(was[name], now[name]))
    .map((name) => ({
      name,
      from: shownBeside(before, after, name),
      // A new URL masks its own tokens. A new command line does not.
      to:
        name === 'location' && 'url' in after.location
          ? shownLocation(after)
          : shownBeside(after, before, name),
    }))
}

/** A variable on the other side of a change may stand for a secret that this side has as plain text. */
function shownBeside(source: Source, other: Source, name: string): unknown {
  if (name !== 'location') {
    const settings = withSecretVariables(source.settings, other.settings.secretVariables)
    return shownSetting({ ...source, settings }, name)
  }
  const variablesOf = (side: Source): string[] => shownLocation(side).match(/\$\{[^{}]+\}/g) ?? []
  const own = variablesOf(source)
  return variablesOf(other).every((variable) => own.includes(variable)) ? shownLocation(source) : REDACTED
}

/** Of headers only the names, since the change may be the one that makes a value a secret. */
function shownSetting(source: Source, name: string): unknown {
  const { headers, overlay, ca, clientCert } = source.settings
  const file = getOwn({ overlay, ca, clientCert }, name)
  if (file) return `a text of ${formatSize(Buffer.byteLength(file))} (${digest(file, 6)})`
  return (name === 'headers' ? headers && Object.keys(headers) : listedFields(source)[name]) ?? null
}

/** Reports on the named sources, and on any other that the change touched. */
export async function reportChange(
  workspace: HolderWorkspace,
  before: Catalog,
  { catalog, published, preview, tools: changes, warnings }: Publication,
  named: readonly string[] = [],
): Promise<ChangeReport> {
  const { store } = workspace
  const secrets = await store.secrets.find()
  const toolCounts = countBySource(catalog.tools)
  const changeCounts = {
    added: countBySource(changes.filter(({ change }) => change === 'added')),
    changed: countBySource(changes.filter(({ change }) => change === 'changed')),
    removed: countBySource(changes.filter(({ change }) => change === 'removed')),
  }

  const statusOf = (name: string): SourceReport['status'] => {
    const change = changeBetween(
      getOwn(before.manifest.sources, name),
      getOwn(catalog.manifest.sources, name),
    )
    return change === 'changed' ? 'updated' : (change ?? 'unchanged')
  }
  const touched = [...new Set([...before.sources.keys(), ...catalog.sources.keys()])].filter(
    (name) => statusOf(name) !== 'unchanged',
  )
  const names = [...new Set([...named, ...touched])]
  const contentCounts = await countContentOf(store, catalog, names)
  const sources = names.map((name): SourceReport => {
    const source = catalog.sources.get(name)
    const problems = source ? problemsOf(source, secrets) : []
    return {
      name,
      title: (source ?? before.sources.get(name))?.edition.title ?? '',
      status: statusOf(name),
      tools: toolCounts.get(name) ?? 0,
      content: contentCounts.get(name),
      addresses: source ? callAddresses(source) : [],
      foundAt: source?.edition.foundAt,
      added: changeCounts.added.get(name) ?? 0,
      changed: changeCounts.changed.get(name) ?? 0,
      removed: changeCounts.removed.get(name) ?? 0,
      changedSettings: changedSettings(before.sources.get(name), source),
      skipped: source?.edition.skipped ?? [],
      warnings: [
        ...warnings.filter((warning) => warning.source === name).map(({ text }) => text),
        ...(source ? [...basePathWarnings(source), ...source.edition.warnings] : []),
      ],
      advice: problems.map((problem) => adviceOn(name, problem)),
      problems,
    }
  })
  const hasNewEdition = (name: string): boolean => {
    const [old, current] = [before.sources.get(name), catalog.sources.get(name)]
    return old !== undefined && current !== undefined && old.editionId !== current.editionId
  }
  const gains = await toolGains(workspace, before, catalog, touched.filter(hasNewEdition))
  const rules = diffRules(before.manifest.rules, catalog.manifest.rules)
  const ruleWarnings = await newRuleWarnings({ store }, before, catalog)
  const total = (change: ToolChange['change']): number =>
    changes.filter((tool) => tool.change === change).length
  return {
    revision: published ? catalog.revision : before.revision,
    published,
    preview,
    added: total('added'),
    changed: total('changed'),
    removed: total('removed'),
    skipped: sources.reduce((sum, source) => sum + source.skipped.length, 0),
    sources,
    changes,
    entries: changedEntries(before.manifest, catalog.manifest),
    ...(warnings.length > 0 && { unfitArguments: warnings }),
    ...(gains.length > 0 && { gains }),
    ...(rules.length > 0 && { rules }),
    ...(ruleWarnings.length > 0 && { ruleWarnings }),
    secrets: [],
    failures: [],
    ignored: [],
  }
}

export function describeSecretChange({ source, scheme, change }: SecretChange, isDryRun = false): string {
  return `${source}: the credential ${scheme} ${isDryRun ? 'would be' : 'was'} ${change}`
}

/** For a change whose report nobody reads. An argument that was renamed is open to every caller, and so is a tool that a deny rule has lost. */
export function logLostLimits(report: ChangeReport, log: Log): void {
  const { unfitArguments = [], ruleWarnings = [], gains = [], waiting = [], published } = report
  for (const gain of gains.filter(({ excludesOthers }) => excludesOthers))
    log.warn({ source: gain.source, cause: describeGain(gain, false) }, 'a limited caller gains a tool')
  for (const { source } of published ? waiting : []) log.warn({ source }, 'a change waits for review')
  if (ruleWarnings.length > 0) log.warn({ causes: ruleWarnings }, 'a rule names what does not exist')
  for (const { source, text } of unfitArguments)
    log.warn({ source, cause: text }, 'a fixed argument no longer fits')
}
