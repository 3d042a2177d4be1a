import type { ComponentChildren, VNode } from 'preact'
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { InDialog } from '../action.ts'
import { reloadIfDue } from '../reload.ts'
import { Form } from './form.tsx'
import { Icon } from './icon.tsx'

interface DialogProps {
  title: string
  onClose(): void
  children: ComponentChildren
}

/** Open for as long as it is rendered. The browser traps the keyboard, and gives the focus back on closing. */
export function Dialog({ title, onClose, children }: DialogProps): VNode {
  const id = useId()
  const ref = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const dialog = ref.current
    dialog?.showModal()
    return () => {
      dialog?.close()
      reloadIfDue()
    }
  }, [])
  return (
    <dialog ref={ref} aria-labelledby={id} onClose={onClose}>
      <div class="stack">
        <h2 id={id}>{title}</h2>
        <InDialog.Provider value={{ title, close: onClose }}>{children}</InDialog.Provider>
      </div>
      <button type="button" class="button quiet close" aria-label="Close" onClick={onClose}>
        <Icon name="close" />
      </button>
    </dialog>
  )
}

interface OpenerProps {
  label: ComponentChildren
  /** The dialog's title. It also names the button, whose label may be the same in every row of a list. */
  title: string
  look?: string
  children(close: () => void): ComponentChildren
}

export function DialogButton({ label, title, look = '', children }: OpenerProps): VNode {
  const [isOpen, setOpen] = useState(false)
  const close = (): void => setOpen(false)
  return (
    <>
      <button type="button" class={`button ${look}`} aria-label={title} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  )
}

interface ConfirmProps {
  verb: string
  subject: string
  onConfirm(): Promise<unknown>
  /** What follows on the page, unless the user has left. */
  onDone?: () => void
  /** What will follow. */
  children: ComponentChildren
}

/** For what cannot be undone at a click. */
export function ConfirmButton(props: ConfirmProps): VNode {
  return (
    <DialogButton label={props.verb} title={`${props.verb} ${props.subject}`}>
      {(close) => <Confirmation {...props} close={close} />}
    </DialogButton>
  )
}

function Confirmation(props: ConfirmProps & { close(): void }): VNode {
  // What is confirmed is what was shown first, whatever the page reads meanwhile.
  const [{ verb, onConfirm, onDone, close, children }] = useState(props)
  function finish(): void {
    close()
    onDone?.()
  }
  return (
    <Form submit={verb} tone="danger" onCancel={close} onSubmit={onConfirm} onDone={finish}>
      <p>{children}</p>
    </Form>
  )
}
