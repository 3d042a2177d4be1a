import type { VNode } from 'preact'
import { isJson, layOut } from '../json.ts'
import { Copyable } from './copy.tsx'

/** JSON indented and coloured; any other text as it is. */
export function JsonText({ what, text }: { what: string; text: string }): VNode {
  return (
    <Copyable what={what} text={text}>
      {isJson(text)
        ? layOut(text).map(({ text, kind }, at) =>
            kind ? (
              <span key={at} class={kind}>
                {text}
              </span>
            ) : (
              text
            ),
          )
        : text}
    </Copyable>
  )
}
