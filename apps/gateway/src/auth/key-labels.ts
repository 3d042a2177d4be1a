/** A revoked key's name can be given again. So the logs show `ci#3f9a12bc` wherever `ci` alone could mean another key. */

import type { KeyRecord } from '@toolprism/catalog/store'
import type { Storage } from '../storage.ts'
import { keyPrincipal, principalLabel } from './principal.ts'

/** The callers that need no key. A key may have one of these names too. */
const LOCAL_NAMES = ['cli', 'stdio', 'anonymous']

export class KeyLabels {
  private readonly ids: Set<string>
  /** The `#3f9a12bc` of each key that shares its name with no other caller. */
  private readonly needlessEndings = new Set<string>()

  private constructor(keys: KeyRecord[]) {
    this.ids = new Set(keys.map(({ id }) => id))
    const holders = new Map(LOCAL_NAMES.map((name) => [name, 1]))
    for (const { name } of keys) holders.set(name, (holders.get(name) ?? 0) + 1)
    for (const key of keys)
      if (holders.get(key.name) === 1)
        this.needlessEndings.add(principalLabel(keyPrincipal(key)).slice(key.name.length))
  }

  static async read({ store }: Pick<Storage, 'store'>): Promise<KeyLabels> {
    return new KeyLabels(await store.keys.all())
  }

  ofCaller(name: string, id: string): string {
    return this.ids.has(id) ? this.shortest(principalLabel({ kind: 'key', id, name })) : name
  }

  /** For a text that was stored with a full label, such as the actor `key ci#3f9a12bc`. */
  shortest(text: string): string {
    return text.replace(/#[\w-]+/g, (ending) => (this.needlessEndings.has(ending) ? '' : ending))
  }
}

/** `ci` means every caller of that name, and `ci#3f9a12bc` one key. */
export function parseKeyLabel(label: string | undefined): { key?: string; keyIdStart?: string } {
  const [, key, keyIdStart] = /^([^:#]+)#([\w-]+)$/.exec(label ?? '') ?? []
  return key ? { key, keyIdStart } : { key: label }
}
