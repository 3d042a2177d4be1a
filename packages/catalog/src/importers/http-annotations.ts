/** What an HTTP operation is marked as. The method decides, except where a GET or a POST plainly says what it does. */

import type { Annotations } from '../model/edition.ts'
import { isSafeMethod } from '../model/operation.ts'
import { changingVerb } from './change-rules.ts'
import { onlyCreates } from './only-creates.ts'
import { type DescribedOperation, OperationWords } from './operation-words.ts'

export function httpAnnotations(operation: DescribedOperation): Annotations {
  const { method } = operation
  const words = method === 'GET' || method === 'POST' ? new OperationWords(operation) : undefined
  if (words && (method === 'POST' || changingVerb(words)))
    return {
      readOnlyHint: false,
      destructiveHint: !onlyCreates(words),
      idempotentHint: false,
      openWorldHint: true,
    }

  const isSafe = isSafeMethod(method)
  return {
    readOnlyHint: isSafe,
    destructiveHint: !isSafe,
    idempotentHint: isSafe || method === 'PUT' || method === 'DELETE',
    openWorldHint: true,
  }
}
