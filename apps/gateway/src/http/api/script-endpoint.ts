import { z } from 'zod'
import { runScript } from '../../operations/tools.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

export const scriptInput = z.strictObject({
  code: z.string().describe('The body of an async function, in JavaScript or TypeScript'),
  writes: z
    .array(z.string())
    .default([])
    .describe('The tools that the script may call in addition to read-only tools'),
})

export const SCRIPT_ENDPOINT: DocumentedEndpoint = documented({
  id: 'runScript',
  method: 'POST',
  path: '/scripts/run',
  summary: 'Run a script that calls tools',
  description: 'A script that fails still returns status 200, with `isError`.',
  command: 'run',
  input: scriptInput,
  run: ({ gateway, context, input, signal }) => runScript(gateway, context, input, signal),
})
