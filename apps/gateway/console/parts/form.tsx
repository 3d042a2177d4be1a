import { type ComponentChildren, createContext, type VNode } from 'preact'
import { useContext, useEffect, useId, useRef } from 'preact/hooks'
import type { FieldProblem } from '../../src/http/console/contract.ts'
import { type ActionOptions, InDialog, useAction } from '../action.ts'
import { ApiError, sentenceOf, UnknownOutcomeError } from '../api.ts'
import { UnknownOutcome } from './action-button.tsx'
import { Notice } from './states.tsx'

/** What a form's named fields hold, trimmed. An empty field and an unticked box are left out. */
export type Values = Record<string, string | undefined>

export interface FormProps<T> extends Omit<ActionOptions<T>, 'title'> {
  submit: string
  /** Names the change if it is left running. By default it is the dialog's title. */
  title?: string
  tone?: 'primary' | 'danger'
  /** Only the work. What follows it on the page belongs in `onDone`. */
  onSubmit(values: Values, signal: AbortSignal): Promise<T>
  /** It cannot be sent yet, because what it shows is loading. */
  isWaiting?: boolean
  /** What to do when a reply is lost, beyond checking. */
  ifUnknown?: string
  cancel?: string
  /** For a form that replaces the one that had the focus. */
  takesFocus?: boolean
  onCancel?: (() => void) | undefined
  children?: ComponentChildren
}

/** What the gateway found wrong with the form, by the name of the field. */
const Problems = createContext<ReadonlyMap<string, string>>(new Map())

/** A failure is shown in the form, at its field if it has one, and the form keeps what was typed. */
export function Form<T>(props: FormProps<T>): VNode {
  const { submit, cancel = 'Cancel', tone = 'primary', takesFocus, onSubmit, onCancel, children } = props
  const form = useRef<HTMLFormElement>(null)
  const dialog = useContext(InDialog)
  const { run, isBusy, error, clearError } = useAction({
    ...props,
    title: props.title ?? dialog?.title ?? submit,
  })
  const isUnknown = error instanceof UnknownOutcomeError
  const { byField, message } = placeError(error, form.current)
  // Nothing but the list of running changes may take the place of a change that was sent.
  const leave = isBusy && !props.onlyReads && dialog ? dialog.close : onCancel

  useEffect(
    () => void (takesFocus && form.current?.querySelector('button')?.focus({ preventScroll: true })),
    [],
  )
  useEffect(() => {
    if (error) form.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus()
  }, [error])

  return (
    <form
      ref={form}
      class="stack"
      onSubmit={(event) => {
        event.preventDefault()
        const values = valuesOf(event.currentTarget)
        if (!isUnknown && !props.isWaiting) run((signal) => onSubmit(values, signal))
      }}
    >
      <Problems.Provider value={byField}>{children}</Problems.Provider>
      {isUnknown ? (
        <UnknownOutcome error={error} advice={props.ifUnknown} onChecked={clearError} />
      ) : (
        message && <Notice tone="bad">{message}</Notice>
      )}
      <div class="row buttons">
        {onCancel && (
          <button type="button" class="button" onClick={isUnknown && dialog ? dialog.close : leave}>
            {isUnknown ? 'Close and check' : cancel}
          </button>
        )}
        <button
          type="submit"
          class={`button ${tone}`}
          aria-busy={isBusy || props.isWaiting === true}
          disabled={isUnknown}
        >
          {submit}
        </button>
      </div>
    </form>
  )
}

function valuesOf(form: HTMLFormElement): Values {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()])
  return Object.fromEntries(fields.filter(([, value]) => value))
}

/** A problem belongs to the field whose name is the last such step of its path. `message` has all else. */
function placeError(
  error: Error | undefined,
  form: HTMLFormElement | null,
): { byField: Map<string, string>; message: string | undefined } {
  const byField = new Map<string, string>()
  const names = [...(form?.querySelectorAll<HTMLElement>('[data-field]') ?? [])].map(
    ({ dataset }) => dataset.field,
  )
  const unplaced: FieldProblem[] = []
  for (const problem of error instanceof ApiError ? error.fields : []) {
    const name = problem.path.map(String).findLast((step) => names.includes(step))
    if (name === undefined) unplaced.push(problem)
    else
      byField.set(
        name,
        `This ${problem.problem}.${problem.current === undefined ? '' : ' Look it over, and save again.'}`,
      )
  }
  const sentences = unplaced.map(sentenceOf)
  if (error instanceof ApiError && error.code === 'conflict')
    return { byField, message: [error.message, ...sentences].join(' ') }
  return { byField, message: byField.size > 0 ? sentences.join(' ') : error?.message }
}

interface LabelledProps {
  label: ComponentChildren
  /** As the gateway names the field. */
  name?: string | undefined
  hint?: ComponentChildren
  /** One that the page has found itself. */
  problem?: string | undefined
  children(control: { id: string; 'aria-describedby': string | undefined; 'aria-invalid': boolean }): VNode
}

/** Any control, with its label, its hint and what is wrong with it. */
export function Labelled({ label, name, hint, problem: own, children }: LabelledProps): VNode {
  const id = useId()
  const fromGateway = useContext(Problems).get(name ?? '')
  const problem = own ?? fromGateway
  const describedBy = [problem && `${id}-problem`, hint && `${id}-hint`].filter(Boolean).join(' ')
  return (
    <div class="field" data-field={name}>
      <label for={id}>{label}</label>
      {children({ id, 'aria-describedby': describedBy || undefined, 'aria-invalid': Boolean(problem) })}
      {problem && (
        <p id={`${id}-problem`} class="problem small" role="alert">
          {problem}
        </p>
      )}
      {hint && (
        <p id={`${id}-hint`} class="muted small">
          {hint}
        </p>
      )}
    </div>
  )
}

/** A value and its label. */
export type Option = readonly [string, string]

interface FieldProps {
  label: ComponentChildren
  name?: string
  hint?: ComponentChildren
  type?: 'text' | 'password' | 'url' | 'search'
  placeholder?: string | undefined
  required?: boolean
  /** A browser ignores `off` on a password, and may fill in the gateway's own key. */
  autocomplete?: 'off' | 'current-password' | 'new-password'
  /** What it starts with. A field that its owner controls has `value` instead. */
  initial?: string | undefined
  value?: string
  onValue?(value: string): void
  /** Makes it a text area. */
  rows?: number | undefined
  /** Makes it a choice. */
  options?: readonly Option[] | undefined
}

export function Field({
  label,
  hint,
  type = 'text',
  initial,
  value,
  onValue,
  rows,
  options,
  placeholder,
  autocomplete = 'off',
  ...rest
}: FieldProps): VNode {
  const shared = {
    ...rest,
    onInput: (event: Event) => onValue?.((event.currentTarget as HTMLInputElement).value),
  }
  const typed = {
    ...shared,
    placeholder,
    value,
    defaultValue: initial,
    autocomplete,
    autocapitalize: 'off',
    spellcheck: false,
  } as const
  return (
    <Labelled label={label} name={rest.name} hint={hint}>
      {(control) =>
        options ? (
          <select {...shared} {...control} value={value}>
            {options.map(([choice, text]) => (
              <option key={choice} value={choice} selected={choice === initial || undefined}>
                {text}
              </option>
            ))}
          </select>
        ) : rows ? (
          <textarea {...typed} {...control} rows={rows} />
        ) : (
          <input {...typed} {...control} type={type as 'text'} />
        )
      }
    </Labelled>
  )
}

interface CheckProps {
  label: string
  name?: string
  /** For a box that its owner controls. */
  value?: boolean
  onValue?(isChecked: boolean): void
}

export function Check({ label, name, value, onValue }: CheckProps): VNode {
  return (
    <label class="check">
      <input
        type="checkbox"
        name={name}
        checked={value}
        onChange={(event) => onValue?.(event.currentTarget.checked)}
      />
      {label}
    </label>
  )
}

interface SegmentsProps {
  label: string
  options: readonly Option[]
  value: string
  onValue(value: string): void
}

export function Segments({ label, options, value, onValue }: SegmentsProps): VNode {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([choice, text]) => (
        <button key={choice} type="button" aria-pressed={choice === value} onClick={() => onValue(choice)}>
          {text}
        </button>
      ))}
    </fieldset>
  )
}

/** The gateway takes no longer one. */
const MAX_FILTER_LENGTH = 200

export function Filter({
  label,
  value = '',
  onValue,
}: {
  label: string
  value: string | undefined
  onValue(value: string): void
}): VNode {
  return (
    <input
      class="filter"
      type="search"
      maxLength={MAX_FILTER_LENGTH}
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onValue(event.currentTarget.value)}
    />
  )
}
