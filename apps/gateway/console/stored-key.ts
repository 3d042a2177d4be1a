/**
 * The key of this tab. It is read from storage once, so that no other tab can change whom this one acts as.
 * Another tab can only sign it out.
 */
const NAME = 'toolprism.key'
const otherTabs = new BroadcastChannel('toolprism.sign-out')

let key = stored()
let onSignOut: (reason: string) => void = () => {}

function stored(): string | undefined {
  return sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME) ?? undefined
}

export function currentKey(): string | undefined {
  return key
}

export function storeKey(newKey: string, outlastsTab: boolean): void {
  key = newKey
  const storage = outlastsTab ? localStorage : sessionStorage
  storage.setItem(NAME, newKey)
}

/** Signs out every tab that has this tab's key. `reason` is empty if the user asked for it. */
export function signOut(reason = ''): void {
  otherTabs.postMessage({ key, reason: reason || 'You signed out in another tab.' })
  forgetKey(reason)
}

function forgetKey(reason: string): void {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(NAME) === key) storage.removeItem(NAME)
  }
  key = undefined
  onSignOut(reason)
}

export function watchSignOut(listener: (reason: string) => void): void {
  onSignOut = listener
  otherTabs.addEventListener('message', ({ data }) => {
    if (key && data.key === key) forgetKey(data.reason)
  })
  // A page that comes back from the browser's cache has heard no message meanwhile.
  addEventListener('pageshow', () => {
    if (key && stored() !== key) forgetKey('You signed out in another tab.')
  })
}
