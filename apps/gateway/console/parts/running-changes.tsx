import type { ComponentChildren, VNode } from 'preact'
import { useCallback, useRef, useState } from 'preact/hooks'
import { LeftRunning } from '../action.ts'
import { UnknownOutcomeError } from '../api.ts'
import { Notice } from './states.tsx'

interface Entry {
  id: number
  title: string
  ended?: { result: ComponentChildren } | { error: Error }
}

/** Shows, on every page, the changes that the user has left while they ran, and then how each one ended. */
export function RunningChanges({ children }: { children: ComponentChildren }): VNode {
  const [entries, setEntries] = useState<Entry[]>([])
  const lastId = useRef(0)
  const add = useCallback((title: string, outcome: Promise<ComponentChildren>): void => {
    const id = ++lastId.current
    const end = (ended: Entry['ended']): void =>
      setEntries((all) => all.map((entry) => (entry.id === id ? { id, title, ended } : entry)))
    setEntries((all) => [...all, { id, title }])
    outcome.then(
      (result) => end({ result }),
      // Left while it was still being checked, it was never sent.
      (error) => (error.name === 'AbortError' ? dismiss(id) : end({ error })),
    )
  }, [])
  const dismiss = (id: number): void => setEntries((all) => all.filter((entry) => entry.id !== id))

  return (
    <LeftRunning.Provider value={add}>
      {children}
      <aside class="running-changes" aria-label="Running changes" aria-live="polite">
        {entries.map(({ id, title, ended }) => (
          <div key={id} class="card stack">
            <strong>{title}</strong>
            <Progress ended={ended} />
            {ended && (
              <button
                type="button"
                class="button"
                aria-label={`Dismiss ${title}`}
                onClick={() => dismiss(id)}
              >
                Dismiss
              </button>
            )}
          </div>
        ))}
      </aside>
    </LeftRunning.Provider>
  )
}

function Progress({ ended }: Pick<Entry, 'ended'>): VNode {
  if (!ended)
    return <Notice tone="warn">This is still running. It was sent already, so it cannot be cancelled.</Notice>
  if ('error' in ended) {
    const { error } = ended
    if (error instanceof UnknownOutcomeError) return <Notice tone="warn">{error.message}</Notice>
    return <Notice tone="bad">It failed. {error.message}</Notice>
  }
  return (
    <>
      <Notice tone="good">It has finished.</Notice>
      {ended.result}
    </>
  )
}
