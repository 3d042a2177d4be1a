/** Options, and parsers for their values, that several commands share. */

import { isObject, MODES, ToolprismError } from '@toolprism/catalog'
import { type Command, InvalidArgumentError, Option } from 'commander'
import type { SettingName } from '../config/settings.ts'
import type { Expectation } from '../sources/changes/expectation.ts'

/** The settings that bear on a call, for the commands that make one. */
export const CALL_SETTINGS: SettingName[] = [
  'timeout',
  'maxTimeout',
  'maxReply',
  'maxResult',
  'maxBinary',
  'maxValues',
  'maxUrl',
  'workerTime',
  'workerMemory',
  'logArguments',
  'ask',
  'approvalTime',
  'maxApprovals',
  'maxApproval',
  'approvalWebhook',
]

/** The settings that decide which mode a client gets. */
export const MODE_SETTINGS: SettingName[] = ['noAutoMode', 'clientProfiles']

/** For options that may be repeated, or hold several values between commas. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...value
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean),
  ]
}

/** For options that narrow a scope. An empty value, as from an unset variable, must not leave it whole. */
export function collectSome(value: string, earlier: string[] = []): string[] {
  const all = collect(value, earlier)
  if (all.length === earlier.length) throw new InvalidArgumentError('It names nothing.')
  return all
}

/** The same for words, which spaces may also separate. */
export function collectWords(value: string, earlier: string[] = []): string[] {
  return collectSome(value.replace(/\s/g, ','), earlier)
}

/** For options that may be repeated, and whose values may hold commas. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

export function addViewOptions(command: Command): void {
  command
    .option(
      '--family <names>',
      'only these families or groups (family/group), separated by commas',
      collectSome,
    )
    .addOption(new Option('--view <name>', 'use this saved view').conflicts('family'))
    .addOption(new Option('--mode <mode>', 'how the client sees the tools').choices(MODES))
}

export function addPreviewOptions(
  command: Command,
  dryRun = 'show what would change, without saving it',
): void {
  command
    .option('--dry-run', dryRun)
    .option('--preview <id>', 'fail unless the change is the same as in the dry run that printed this ID')
}

export interface ExpectFlag {
  /** In an object, since the parser would turn a bare `null` into an empty string. */
  expect?: { fields: Expectation }
}

/** `mayCreate` is for a command that can also create the thing that it names. */
export function expectOption({ mayCreate = false } = {}): Option {
  const fields = 'fail unless the fields in this JSON object still have these values'
  const description = mayCreate ? `${fields}; with null, fail if the name is in use` : fields
  return new Option('--expect <json>', description).argParser((text) => ({
    fields: parseExpectation(text),
  }))
}

function parseExpectation(text: string): Expectation {
  let fields: unknown
  try {
    fields = JSON.parse(text)
  } catch {
    throw new ToolprismError('invalid', '--expect: must be JSON.')
  }
  if (fields === null || isObject(fields)) return fields
  throw new ToolprismError('invalid', '--expect: must be a JSON object, or null.')
}
