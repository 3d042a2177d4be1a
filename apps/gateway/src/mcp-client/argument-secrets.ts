import { getOwn } from '@toolprism/catalog'
import { credentialAdvice } from '../credentials/upstream-auth.ts'
import { SourceError } from '../upstream/source-error.ts'
import type { ServerTarget } from './server-target.ts'

const SECRET_ARGUMENT = /\$\{(ARG_\w+)\}/g

/** Without its secret, the command would take the text `${ARG_NAME}` for a token or a path. It may only list its tools so. */
export function requireArgumentSecrets({ name, location, auth }: ServerTarget): void {
  if (location.type !== 'command' || !location.args.some((arg) => arg.includes('{ARG_'))) return
  for (const [, variable = ''] of location.args.join(' ').matchAll(SECRET_ARGUMENT)) {
    if ((getOwn(auth.env, variable) ?? getOwn(location.env ?? {}, variable)) !== undefined) continue
    const command = `toolprism secret set ${name} --scheme env:${variable}`
    const advice =
      auth.state === 'withheld'
        ? credentialAdvice(name, auth)
        : `One of its arguments has no value yet. The operator can give it with "${command}".`
    throw new SourceError('needs_credential', advice, 'unsent')
  }
}
