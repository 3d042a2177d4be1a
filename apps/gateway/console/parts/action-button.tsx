import type { ComponentChildren, VNode } from 'preact'
import { type ActionOptions, useAction } from '../action.ts'
import { UnknownOutcomeError } from '../api.ts'
import { Notice } from './states.tsx'

interface ActionButtonProps<T> extends ActionOptions<T> {
  /** The button's classes. */
  look?: string
  onPress(signal: AbortSignal): Promise<T>
  children: ComponentChildren
}

/** A change that takes one click. `title` also names the button. */
export function ActionButton<T>({
  look = 'button',
  onPress,
  children,
  ...options
}: ActionButtonProps<T>): VNode {
  const { run, isBusy, error, clearError } = useAction(options)
  if (error instanceof UnknownOutcomeError) return <UnknownOutcome error={error} onChecked={clearError} />
  return (
    <>
      <button
        type="button"
        class={look}
        aria-label={options.title}
        aria-busy={isBusy}
        onClick={() => run(onPress)}
      >
        {children}
      </button>
      {error && <Notice tone="bad">{error.message}</Notice>}
    </>
  )
}

/** Stands in for the button that would send the change again, until the user says that it did not happen. */
export function UnknownOutcome({
  error,
  advice,
  onChecked,
}: {
  error: Error
  advice?: string | undefined
  onChecked(): void
}): VNode {
  return (
    <div class="notice warn row spread" role="alert">
      <span>
        {error.message} {advice}
      </span>
      <button type="button" class="button" onClick={onChecked}>
        It did not take effect
      </button>
    </div>
  )
}
