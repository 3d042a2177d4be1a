import { useState } from 'preact/hooks'
import { ApiError } from './api.ts'

interface EditedField {
  /** The stored value that the user saw when they began to edit. */
  was: unknown
  now: unknown
  /** The reading of the stored values at its last edit or save. A newer one replaces a field with no change. */
  reading: object
}

export interface Edit<T> {
  /** The stored values, with the user's edits on top. */
  values: Partial<T>
  set(values: Partial<T>): void
  /** Only the fields that were changed. An emptied one is `null`. */
  changes: Record<string, unknown>
  /** What those fields held, for the gateway to refuse the change if someone else was first. */
  expect: Record<string, unknown>
  /** Wraps the request. After a conflict, saving again replaces the value that the conflict showed. */
  save<Result>(request: Promise<Result>): Promise<Result>
}

/** As it is sent. */
function normal(given: unknown): unknown {
  const value = typeof given === 'string' ? given.trim() : given
  const isEmpty = Array.isArray(value) ? value.length === 0 : !value && value !== 0
  return isEmpty ? null : value
}

function isChanged({ was, now }: EditedField): boolean {
  return JSON.stringify(normal(was)) !== JSON.stringify(normal(now))
}

/** A form's edits to something that is stored. `stored` must be the same object until it is read again. */
export function useEdit<T extends object>(stored: T): Edit<T> {
  const [fields, setFields] = useState<Record<string, EditedField>>({})
  const holds = (field: EditedField): boolean => isChanged(field) || field.reading === stored
  const shown = Object.entries(fields).filter(([, field]) => holds(field))
  const changed = shown.filter(([, field]) => isChanged(field))

  function set(values: Partial<T>): void {
    setFields((last) => {
      const next = { ...last }
      for (const [name, now] of Object.entries(values)) {
        const field = last[name]
        next[name] = {
          was: field && holds(field) ? field.was : stored[name as keyof T],
          now,
          reading: stored,
        }
      }
      return next
    })
  }

  function learnStored(name: string, was: unknown): void {
    setFields((last) => (last[name] ? { ...last, [name]: { ...last[name], was, reading: stored } } : last))
  }

  async function save<Result>(request: Promise<Result>): Promise<Result> {
    try {
      const result = await request
      for (const [name, { now }] of changed) learnStored(name, normal(now))
      return result
    } catch (error) {
      for (const { path, current } of error instanceof ApiError ? error.fields : [])
        if (current !== undefined) learnStored(String(path.at(-1)), current)
      throw error
    }
  }

  return {
    values: { ...stored, ...Object.fromEntries(shown.map(([name, { now }]) => [name, now])) },
    set,
    changes: Object.fromEntries(changed.map(([name, { now }]) => [name, normal(now)])),
    expect: Object.fromEntries(changed.map(([name, { was }]) => [name, was ?? null])),
    save,
  }
}
