import { useState } from 'preact/hooks'
import { ApiError } from './api.ts'

type Fields = Record<string, unknown>

interface EditedField {
  /** The stored value that the user saw when they began to edit. */
  was: unknown
  now: unknown
  /** The reading of the stored values at its last edit or save. A newer one replaces a field with no change. */
  reading: object
}

export interface Edit<T> {
  /** The stored values, with the user's edits on top. */
  values: T
  set(values: Partial<T>): void
  /** Only the fields that differ from what was seen, with any that the form works out itself. An emptied one is `null`. */
  changes(derived?: Partial<T>): Fields
  /** What these fields held. As a change's `expect`, it has the gateway refuse it if someone else was first. */
  seen(names: readonly string[]): Fields
  /** For a form that stays: call it when the changes are stored. */
  onSaved(): void
  /** For the form's `onFail`. After a conflict, saving again replaces the value that the conflict showed. */
  onFail(error: Error): void
}

/** A form's edits to something that is stored. `stored` must be the same object until it is read again. */
export function useEdit<T extends object>(stored: T): Edit<T> {
  const [edited, setEdited] = useState<Record<string, EditedField>>({})

  function fieldOf(name: string, among = edited): EditedField {
    const field = among[name]
    if (field && (differ(field.was, field.now) || field.reading === stored)) return field
    const value = stored[name as keyof T]
    return { was: value, now: value, reading: stored }
  }

  function update(name: string, change: (field: EditedField) => Partial<EditedField>): void {
    setEdited((last) => {
      const field = fieldOf(name, last)
      return { ...last, [name]: { ...field, ...change(field), reading: stored } }
    })
  }

  const edits = Object.fromEntries(Object.keys(edited).map((name) => [name, fieldOf(name).now]))

  function changes(derived = {}): Fields {
    const changed = Object.entries({ ...edits, ...derived }).filter(([name, now]) =>
      differ(fieldOf(name).was, now),
    )
    return Object.fromEntries(changed.map(([name, now]) => [name, asSent(now)]))
  }

  function onFail(error: Error): void {
    for (const { path, current } of error instanceof ApiError ? error.fields : []) {
      if (current === undefined) continue
      const value = current ?? undefined
      update(String(path.at(-1)), ({ was, now }) => ({ was: value, now: differ(was, now) ? now : value }))
    }
  }

  return {
    values: { ...stored, ...edits },
    set(values) {
      for (const [name, now] of Object.entries(values)) update(name, () => ({ now }))
    },
    changes,
    seen: (names) => Object.fromEntries(names.map((name) => [name, fieldOf(name).was ?? null])),
    onSaved() {
      for (const [name, sent] of Object.entries(changes())) update(name, () => ({ was: sent }))
    },
    onFail,
  }
}

function asSent(given: unknown): unknown {
  const value = typeof given === 'string' ? given.trim() : given
  const isEmpty = Array.isArray(value) ? value.length === 0 : !value && value !== 0
  return isEmpty ? null : value
}

function differ(a: unknown, b: unknown): boolean {
  return JSON.stringify(asSent(a)) !== JSON.stringify(asSent(b))
}
