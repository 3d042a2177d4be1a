/** The fixed arguments of a source or a tool, as lines of `name=value`. */
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Edit } from '../edit.ts'
import { Field } from './form.tsx'

type Fixed = Record<string, string>
type FixedEdit = Pick<Edit<{ arguments?: Fixed | undefined }>, 'values' | 'set' | 'changes' | 'seen'>

function textOf(fixed: Fixed | undefined): string {
  return Object.entries(fixed ?? {})
    .map(([name, value]) => `${name}=${value}`)
    .join('\n')
}

/** A line without `=` becomes a name that no tool has, so the gateway refuses it. */
function readLines(text: string): Fixed | undefined {
  const lines = text.split('\n').filter((line) => line.trim())
  const pairs = lines.map((line) => {
    const [name = '', value] = line.split(/=(.*)/).map((part) => part.trim())
    return value === undefined ? [`${name} (with no "=")`, ''] : [name, value]
  })
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined
}

/** As `/api` takes them: each removed name with `null`. Undefined if they were not edited. */
export function argumentChanges({ changes, seen, values }: FixedEdit): object | undefined {
  if (changes().arguments === undefined) return undefined
  const removals = Object.keys(seen(['arguments']).arguments ?? {}).map((name) => [name, null])
  return { ...Object.fromEntries(removals), ...values.arguments }
}

export function FixedArgumentsField({ edit: { values, set } }: { edit: FixedEdit }): VNode {
  const [typed, setTyped] = useState('')
  const stored = textOf(values.arguments)
  return (
    <Field
      label="Fixed arguments"
      rows={3}
      placeholder="tenant=acme"
      hint="One name=value on each line. Each is always sent with that value, and no caller can give it."
      value={textOf(readLines(typed)) === stored ? typed : stored}
      onValue={(text) => {
        setTyped(text)
        set({ arguments: readLines(text) })
      }}
    />
  )
}
