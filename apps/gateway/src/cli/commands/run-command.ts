import { resolve } from 'node:path'
import { buffer as readAll } from 'node:stream/consumers'
import { decodeText, throwWithPrefix } from '@toolprism/catalog'
import { readNamedFile } from '../../config/named-files.ts'
import type { SettingName } from '../../config/settings.ts'
import { runScript } from '../../operations/tools.ts'
import { commandLineContext } from '../../request-context.ts'
import { callingCommand, withoutDefaultLimits } from '../calling-command.ts'
import { act, type CliCommand } from '../command.ts'
import { collect } from '../options.ts'
import { printResult } from '../print-result.ts'

const SCRIPT_SETTINGS: SettingName[] = [
  'maxScript',
  'scriptTime',
  'scriptCompute',
  'scriptMemory',
  'scriptCalls',
  'scriptConcurrency',
]

export function addRunCommand(program: CliCommand): void {
  const { runtime } = program
  const description = 'run a script that calls tools, and print its result'
  const run = callingCommand(program, 'run <file>', description, SCRIPT_SETTINGS).option(
    '--writes <tools>',
    'the tools that the script may call in addition to read-only tools, separated by commas',
    collect,
  )
  run.explain('Use "-" as the file to read the script from stdin.')
  act<{ writes?: string[]; json?: boolean }>(
    run,
    async ({ workspace, args: [file = ''], options, host, output, report }) => {
      const reading = file === '-' ? readAll(runtime.stdin) : readNamedFile(resolve(host.cwd, file))
      const code = await reading.then(decodeText).catch((error) => throwWithPrefix(`${file}:`, error))
      // Ctrl-C cancels the script like any client, and its report says what became of the writes.
      const stopping = new AbortController()
      void runtime.stopSignal().then(() => stopping.abort())
      const context = commandLineContext({ isReadByPerson: !options.json })
      const result = await run.withGateway(withoutDefaultLimits(workspace, run), (gateway) =>
        runScript(gateway, context, { code, writes: options.writes ?? [] }, stopping.signal),
      )
      if (result.isError) output.hasFailed = true
      if (options.json) report(result, () => '')
      else printResult(result, output)
    },
  )
}
