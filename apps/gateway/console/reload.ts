/** Has every resource on the page read again. That waits while a dialog is open, so its subject stays as it was seen. */
const listeners = new Set<() => void>()
let isDue = false

export function onReload(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export function reloadPage(): void {
  isDue = true
  reloadIfDue()
}

export function reloadIfDue(): void {
  if (!isDue || document.querySelector('dialog[open]')) return
  isDue = false
  for (const listener of listeners) listener()
}
