import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { ScopeName } from '../../src/http/console/contract.ts'
import { count, matches, splitList } from '../format.ts'
import { useResource } from '../resource.ts'
import { withQuery } from '../route.ts'
import { Icon } from './icon.tsx'
import { TYPING_MS } from './list.tsx'
import { type Choice, SearchSelect } from './search-select.tsx'

interface ScopePickerProps {
  label: string
  name: string
  hint?: string
  /** What it offers. Any other text can be typed too, such as a pattern. */
  of: 'families' | 'tools' | 'both'
  /** For a source's own filters: it offers only what that source has. */
  source?: string
  values: readonly string[]
  onValues(values: string[]): void
}

/** A list of families, groups, tools or patterns. What is typed counts at once, so saving never drops it. */
export function ScopePicker({ label, name, hint, of, source, values, onValues }: ScopePickerProps): VNode {
  /** The text in the field, and the values that come only from it. */
  const [typed, setTyped] = useState({ text: '', values: [] as string[] })
  const taken = values.filter((value) => !typed.values.includes(value))
  const [, before = '', last = ''] = /^(.*,)?(.*)$/s.exec(typed.text) ?? []
  const { data } = useResource<{ names: ScopeName[] }>(
    withQuery('console/api/names', { of, source, filter: last.trim().slice(0, 200) }),
    TYPING_MS,
  )
  // The answer may be one for what was typed before.
  const offered = data?.names.filter(
    (found) => !taken.includes(found.name) && matches(last, found.name, found.about),
  )

  function newIn(text: string): string[] {
    return splitList(of === 'both' ? text : text.toLowerCase()).filter((value) => !taken.includes(value))
  }
  function type(text: string): void {
    setTyped({ text, values: newIn(text) })
    onValues([...taken, ...newIn(text)])
  }
  function take(choice = last): void {
    setTyped({ text: '', values: [] })
    onValues([...taken, ...newIn(before + choice)])
  }

  return (
    <div class="picker">
      <SearchSelect
        label={label}
        name={name}
        hint={hint}
        takesAnyText
        choices={offered?.map(choiceOf) ?? []}
        value={typed.text}
        onValue={type}
        onTake={take}
      />
      {taken.length > 0 && (
        <ul class="chips" aria-label={`Chosen for ${label}`}>
          {taken.map((value) => (
            <li key={value} class="chip">
              {value}
              <button
                type="button"
                aria-label={`Remove ${value} from ${label}`}
                onClick={() => onValues(values.filter((other) => other !== value))}
              >
                <Icon name="close" />
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  )
}

function choiceOf({ name, about, tools }: ScopeName): Choice {
  return { value: name, detail: [about, tools && count(tools, 'tool')].filter(Boolean).join(' · ') }
}
