import { ToolprismError } from '@toolprism/catalog'
import { CommanderError } from 'commander'
import { Output } from './output.ts'
import { createProgram } from './program.ts'
import type { Runtime } from './runtime.ts'

/** Runs one command line, and returns its exit code. A programming error is thrown, with its stack. */
export async function runCli(runtime: Runtime): Promise<number> {
  const output = new Output(runtime)
  try {
    const program = await createProgram(runtime, output, runtime.args[0])
    await program.parseAsync(runtime.args, { from: 'user' })
    return output.hasFailed ? 1 : 0
  } catch (error) {
    // Commander has already printed its help, version or message.
    if (error instanceof CommanderError) return error.exitCode
    if (!(error instanceof ToolprismError)) throw error
    output.note(`error: ${error.message}`)
    return 1
  }
}
