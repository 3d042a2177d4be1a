/** How an argument's value is written into a request. */

import { getOwn } from '../model/json.ts'
import type { Operation, Serialisation } from '../model/operation.ts'
import type { Argument } from './arguments.ts'
import { isExploded } from './smuggling.ts'

interface WithOperation {
  operation: Operation
}

/** Whether the members of its value are sent under their own names. */
export function sendsMembers(argument: Argument, callable: WithOperation): boolean {
  return argument.target === 'body' || isExploded(formatOf(argument, callable))
}

export function formatOf(
  { target, original }: Argument,
  { operation }: WithOperation,
): Partial<Serialisation> {
  if (typeof target === 'object') return target
  return (operation.kind === 'http' && getOwn(operation.body?.encoding, original)) || {}
}
