/** The limits on a result protect a model's context. A command prints the whole result, unless it is given a limit. */

import type { SettingName } from '../config/settings.ts'
import type { Workspace } from '../workspace.ts'
import { type CliCommand, command } from './command.ts'
import { CALL_SETTINGS } from './options.ts'

const RESULT_LIMITS = ['maxResult', 'maxBinary'] as const

/** Adds a command that calls a source and prints the result. Its work must use `withoutDefaultLimits`. */
export function callingCommand(
  parent: CliCommand,
  usage: string,
  description: string,
  settings: SettingName[] = [],
): CliCommand {
  const others = CALL_SETTINGS.filter((name) => !RESULT_LIMITS.some((limit) => limit === name))
  const added = command(parent, usage, description, [...settings, ...others])
  for (const limit of RESULT_LIMITS) added.addSettingFlag(limit, 'no limit')
  return added.explain('The result is not truncated, unless you set --max-result or --max-binary.')
}

export function withoutDefaultLimits(workspace: Workspace, calling: CliCommand): Workspace {
  const settings = { ...workspace.settings }
  for (const limit of RESULT_LIMITS) if (!calling.isGiven(limit)) settings[limit] = Infinity
  return { ...workspace, settings }
}
