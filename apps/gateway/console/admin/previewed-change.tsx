import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { ChangeReport } from '../../src/http/console/contract.ts'
import { useAction } from '../action.ts'
import { change, request } from '../api.ts'
import { DialogButton } from '../parts/dialog.tsx'
import { Form } from '../parts/form.tsx'
import { Notice, Skeleton } from '../parts/states.tsx'
import { ChangeSummary } from './change-summary.tsx'

interface Change {
  verb: string
  /** An operation that takes `dryRun`. */
  address: string
  body?: object
  note?: string
}

/** Shows what a change would do, and makes it on a second click. */
export function PreviewedChange({ title, ...rest }: Change & { title: string }): VNode {
  return (
    <DialogButton label={rest.verb} title={title}>
      {(close) => <Preview {...rest} onDone={close} />}
    </DialogButton>
  )
}

function Preview({ verb, address, body, note, onDone }: Change & { onDone(): void }): VNode {
  const [report, setReport] = useState<ChangeReport>()
  const { run, error } = useAction({ title: verb, onlyReads: true })
  useEffect(() => {
    run(async () => setReport(await request('POST', address, { body: { ...body, dryRun: true } })))
  }, [])
  if (error) return <Notice tone="bad">{error.message}</Notice>
  if (!report) return <Skeleton />
  return (
    <Form submit={verb} onCancel={onDone} onSubmit={() => change('POST', address, body)} onDone={onDone}>
      <p class="muted">This is a preview. Nothing is stored yet. {note}</p>
      <ChangeSummary {...report} />
    </Form>
  )
}
