import type { ComponentChildren, VNode } from 'preact'
import type { Resource } from '../resource.ts'
import { Icon, type IconName } from './icon.tsx'
import type { Tone } from './page.tsx'

interface LoadedProps<T> {
  from: Resource<T>
  children(data: T): ComponentChildren
}

/** Shows a resource once it is there, and until then that it loads or why it cannot. */
export function Loaded<T>({ from: { data, error, isLoading, reload }, children }: LoadedProps<T>): VNode {
  if (data === undefined) return error ? <Failure error={error} retry={reload} /> : <Skeleton />
  return (
    <div class="loaded" aria-busy={isLoading}>
      {error && (
        <div class="notice warn row spread" role="alert">
          <span>This may be out of date. {error.message}</span>
          <button type="button" class="button" onClick={reload}>
            Try again
          </button>
        </div>
      )}
      {children(data)}
    </div>
  )
}

export function Skeleton(): VNode {
  return (
    <div class="skeleton" role="status" aria-busy="true" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  )
}

export function Failure({ error, retry }: { error: Error & { status?: number }; retry(): void }): VNode {
  const isMissing = error.status === 404
  return (
    <div class="empty" role="alert">
      <Icon name={isMissing ? 'search' : 'alert'} />
      <strong>{isMissing ? 'Not found' : 'This could not be shown'}</strong>
      <p>{error.message}</p>
      {!isMissing && (
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  )
}

interface EmptyProps {
  title: string
  icon?: IconName
  action?: ComponentChildren
  children?: ComponentChildren
}

export function Empty({ title, icon = 'search', action, children }: EmptyProps): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  )
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <p class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </p>
  )
}
