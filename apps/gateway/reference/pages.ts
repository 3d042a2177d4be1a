import type { CliCommand } from '../src/cli/command.ts'
import { Output } from '../src/cli/output.ts'
import { createProgram } from '../src/cli/program.ts'
import type { Runtime } from '../src/cli/runtime.ts'
import { apiPage } from './api-page.ts'
import { commandsPage } from './commands-page.ts'
import { settingsPage } from './settings-page.ts'

/** The program with all its commands. None of them is run, so it needs only a part of a runtime. */
export function describedProgram(): Promise<CliCommand> {
  const runtime = {
    host: { env: {}, cwd: '/', home: '/' },
    stdout: process.stdout,
    stderr: process.stderr,
  } as Partial<Runtime> as Runtime
  return createProgram(runtime, new Output(runtime))
}

/** The text of each generated page, by its path in the repository. */
export async function referencePages(): Promise<Record<string, string>> {
  return {
    'docs/reference/commands.md': commandsPage(await describedProgram()),
    'docs/reference/settings.md': settingsPage(),
    'docs/reference/api.md': await apiPage(),
  }
}
