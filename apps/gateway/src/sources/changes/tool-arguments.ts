import { ToolprismError } from '@toolprism/catalog'
import { isSecretFixedValue } from '../../credentials/detect-secrets.ts'

/** A tool's override is stored and exported in plain, and is bound to no origin. So it may hold no credential. */
export function refuseSecretArguments(tool: string, fixed: Record<string, string | null>): void {
  const [name] = Object.entries(fixed).find(([key, value]) => value && isSecretFixedValue(key, value)) ?? []
  if (name === undefined) return
  const problem =
    "looks like a credential, and a tool's values are not encrypted. Fix it for the source, which encrypts it."
  throw new ToolprismError(
    'invalid',
    `${name} ${problem} Run: toolprism configure SOURCE --argument ${name}=…`,
    {
      fields: [{ path: ['tools', tool, 'arguments', name], problem }],
    },
  )
}
