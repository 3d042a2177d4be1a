/** The entry of the `toolprism` command. It can tell the version before anything else is loaded. */
import { VERSION } from '../config/package-files.ts'

async function main(args: string[]): Promise<number> {
  if (args[0] === '--version' || args[0] === '-V') {
    process.stdout.write(`${VERSION}\n`)
    return 0
  }
  const { runProcess } = await import('./run-process.ts')
  return runProcess(args)
}

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

// Node also exits when a command waits for something that can never come. That is no success.
process.exitCode = 1
void main(process.argv.slice(2)).then((code) => {
  process.exitCode = code
})
