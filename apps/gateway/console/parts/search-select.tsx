import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useId, useRef, useState } from 'preact/hooks'
import { matches, whole } from '../format.ts'
import { Labelled } from './form.tsx'

const MAX_SHOWN = 100

export interface Choice {
  value: string
  /** Shown in place of the value. */
  label?: string
  /** Shown under it, and searched too. */
  detail?: string | undefined
}

interface SearchSelectProps {
  label: string
  name?: string
  hint?: ComponentChildren
  required?: boolean
  choices: readonly Choice[]
  value: string
  onValue(value: string): void
  /** Whatever is typed is the value, and the owner finds the choices for it. */
  takesAnyText?: boolean
  /** For a field that adds to a list: gets the choice in place of `onValue`, or nothing for Enter on typed text. */
  onTake?(value?: string): void
}

/** One of many choices. Typing narrows them, the arrow keys move through them, and Enter takes one. */
export function SearchSelect(props: SearchSelectProps): VNode {
  const { label, name, hint, required, choices, value, onValue, takesAnyText, onTake } = props
  const listId = useId()
  const list = useRef<HTMLDivElement>(null)
  /** Undefined while the list is closed. */
  const [open, setOpen] = useState<{ typed?: string; active: number }>()
  const found = choices.filter(
    (choice) => takesAnyText || matches(open?.typed, choice.value, choice.label ?? '', choice.detail ?? ''),
  )
  const exact = found.find((choice) => textOf(choice) === open?.typed)
  const shown = (exact ? [exact, ...found.filter((choice) => choice !== exact)] : found).slice(0, MAX_SHOWN)
  const active = open && shown[open.active]
  // Free text needs no list that only repeats it, and a pattern none that says it is no name.
  const isSettled = (takesAnyText && exact && found.length === 1) || (onTake && found.length === 0)
  const isOpen = open !== undefined && !isSettled
  const chosen = choices.find((choice) => choice.value === value) ?? { value }

  useEffect(() => {
    list.current?.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: 'nearest' })
  }, [active?.value])

  function take(choice: Choice | undefined): void {
    setOpen(undefined)
    if (choice && onTake) onTake(choice.value)
    else if (choice && choice.value !== value) onValue(choice.value)
  }

  function show(): void {
    if (!open) setOpen({ active: shown.indexOf(chosen) })
  }

  function type(typed: string): void {
    setOpen({ typed, active: takesAnyText ? -1 : 0 })
    if (takesAnyText) onValue(typed)
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (step && open)
      setOpen({ ...open, active: Math.max(0, Math.min(shown.length - 1, open.active + step)) })
    else if (step) show()
    else if (event.key === 'Enter' && active && !event.isComposing) take(active)
    else if (event.key === 'Enter' && onTake && value && !event.isComposing) {
      setOpen(undefined)
      onTake()
    } else if (event.key === 'Escape' && isOpen) take(undefined)
    else return
    event.preventDefault()
  }

  return (
    <Labelled label={label} name={name} hint={hint}>
      {(control) => (
        <div class="search-select">
          <input
            {...control}
            type="text"
            role="combobox"
            aria-autocomplete="list"
            aria-expanded={isOpen}
            aria-controls={isOpen ? listId : undefined}
            aria-activedescendant={isOpen && active ? `${listId}-${open.active}` : undefined}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            required={required}
            value={open?.typed ?? textOf(chosen)}
            onFocus={(event) => event.currentTarget.select()}
            onClick={show}
            onInput={(event) => type(event.currentTarget.value)}
            onKeyDown={onKeyDown}
            onBlur={() => take(onTake ? undefined : exact)}
          />
          {isOpen && (
            // biome-ignore lint/a11y/noStaticElementInteractions: it only keeps the focus in the field
            <div class="popup" onMouseDown={(event) => event.preventDefault()}>
              <div ref={list} id={listId} role="listbox" aria-label={`Choices for ${label}`}>
                {shown.map((choice, at) => (
                  // biome-ignore lint/a11y/useKeyWithClickEvents: the field has the keys
                  <div
                    key={choice.value}
                    id={`${listId}-${at}`}
                    role="option"
                    tabIndex={-1}
                    aria-selected={choice === active}
                    onClick={() => take(choice)}
                  >
                    {textOf(choice)} <span class="muted">{choice.detail}</span>
                  </div>
                ))}
              </div>
              <p class="muted" role="status">
                {found.length === 0 && 'Nothing matches.'}
                {found.length > shown.length &&
                  `Type to find the other ${whole(found.length - shown.length)}.`}
              </p>
            </div>
          )}
        </div>
      )}
    </Labelled>
  )
}

function textOf({ value, label }: Choice): string {
  return label ?? value
}
