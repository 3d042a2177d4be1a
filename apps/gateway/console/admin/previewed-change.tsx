/** Shows what a change would do, and on a second click makes exactly that change. */
import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { ChangeReport } from '../../src/http/console/contract.ts'
import { useAction } from '../action.ts'
import { ApiError, change, request } from '../api.ts'
import { Form, type Values } from '../parts/form.tsx'
import { Notice, Skeleton } from '../parts/states.tsx'
import { reloadPage } from '../reload.ts'
import { ChangeSummary } from './change-summary.tsx'

/** A request to an operation that takes `dryRun` and `preview`. */
export interface Proposal {
  method?: 'POST' | 'PATCH'
  address: string
  body?: object
}

/** The page is read again afterwards: a dry run may find a source changed, or in another state. */
function dryRun<Report>({ method = 'POST', address, body }: Proposal, signal: AbortSignal): Promise<Report> {
  return request<Report>(method, address, { body: { ...body, dryRun: true }, signal }).finally(reloadPage)
}

interface PreviewProps<Report> {
  verb: string
  proposal: Proposal
  /** Its dry run, if that has been made. */
  first?: Report
  cancel?: string
  onCancel(): void
  onDone(report: Report): void
  /** More to say of the change than its summary does. */
  children?(report: Report): ComponentChildren
}

/** If the change is no longer the one that is shown, the gateway refuses it, and this shows what it is now. */
export function Preview<Report extends ChangeReport>(props: PreviewProps<Report>): VNode {
  const { verb, proposal, first, cancel = 'Cancel', onCancel, onDone, children } = props
  const [shown, setShown] = useState(first && { proposal, report: first })
  const [isOutdated, setOutdated] = useState(false)
  const loading = useAction<{ proposal: Proposal; report: Report }>({
    title: verb,
    onlyReads: true,
    onDone: setShown,
  })

  function load(): Promise<void> {
    return loading.run(async (signal) => ({ proposal, report: await dryRun<Report>(proposal, signal) }))
  }
  function previewAgain(error: Error): void {
    if (!(error instanceof ApiError) || error.code !== 'conflict') return
    setOutdated(true)
    setShown(undefined)
  }
  const asked = JSON.stringify(proposal)
  const isShown = JSON.stringify(shown?.proposal) === asked
  useEffect(() => void (isShown || load()), [asked, shown])

  if (!shown || loading.error) {
    return (
      <>
        {isOutdated && <Notice tone="warn">Nothing was changed, because the preview was out of date.</Notice>}
        {loading.error ? <Notice tone="bad">{loading.error.message}</Notice> : <Skeleton />}
        <div class="row buttons">
          <button type="button" class="button" onClick={onCancel}>
            {cancel}
          </button>
          {loading.error && (
            <button type="button" class="button" onClick={load}>
              Try again
            </button>
          )}
        </div>
      </>
    )
  }
  const { method = 'POST', address, body } = proposal
  return (
    <Form<Report>
      submit={verb}
      isWaiting={!isShown}
      cancel={cancel}
      takesFocus
      onCancel={onCancel}
      onSubmit={() => change(method, address, { ...body, preview: shown.report.preview })}
      onDone={onDone}
      onFail={previewAgain}
    >
      {isOutdated && (
        <Notice tone="warn">
          Nothing was changed, because the preview was out of date. This is the change now.
        </Notice>
      )}
      <p class="muted">This is a preview. Nothing is stored yet.</p>
      {children?.(shown.report)}
      <ChangeSummary {...shown.report} />
    </Form>
  )
}

interface PreviewedFormProps {
  verb: string
  propose(values: Values): Promise<Proposal>
  onFail(error: Error): void
  onCancel(): void
  onDone(report: ChangeReport): void
  /** The fields. */
  children: ComponentChildren
}

/** A form, and then its preview. Back returns to the form as it was. */
export function PreviewedForm({
  verb,
  propose,
  onFail,
  onCancel,
  onDone,
  children,
}: PreviewedFormProps): VNode {
  const [previewed, setPreviewed] = useState<{ proposal: Proposal; first: ChangeReport }>()
  async function preview(values: Values, signal: AbortSignal): Promise<typeof previewed> {
    const proposal = await propose(values)
    return { proposal, first: await dryRun(proposal, signal) }
  }
  return (
    <>
      <div hidden={previewed !== undefined}>
        <Form
          submit="Preview"
          onlyReads
          onSubmit={preview}
          onFail={onFail}
          onDone={setPreviewed}
          onCancel={onCancel}
        >
          {children}
        </Form>
      </div>
      {previewed && (
        <Preview
          {...previewed}
          verb={verb}
          cancel="Back"
          onCancel={() => setPreviewed(undefined)}
          onDone={onDone}
        />
      )}
    </>
  )
}
