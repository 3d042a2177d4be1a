import { isDeepStrictEqual } from 'node:util'
import type { Source, SourceLocation } from '@toolprism/catalog'
import { maskedLocation } from '../../credentials/masked-values.ts'
import { FILE_DOCUMENT, STARTER_DOCUMENT, UPLOADED_DOCUMENT, URL_DOCUMENT } from './document-kinds.ts'
import { COMMAND_SERVER, HTTP_SERVER } from './server-kinds.ts'
import type { LocationOfType, SourceKind } from './source-kind.ts'

const SOURCE_KINDS: { [Type in SourceLocation['type']]: SourceKind<LocationOfType<Type>> } = {
  file: FILE_DOCUMENT,
  url: URL_DOCUMENT,
  upload: UPLOADED_DOCUMENT,
  starter: STARTER_DOCUMENT,
  mcp: HTTP_SERVER,
  command: COMMAND_SERVER,
}

export function kindOf({ location }: Pick<Source, 'location'>): SourceKind {
  return SOURCE_KINDS[location.type]
}

export function originsOf(source: Source): string[] {
  return kindOf(source).origins(source)
}

export function canRefresh(source: Pick<Source, 'location'>): boolean {
  return kindOf(source).refresh !== undefined
}

/** It may hold a secret. For output, use `shownLocation`. */
export function locationText(source: Pick<Source, 'location'>): string {
  return kindOf(source).locationText(source.location)
}

export function shownLocation(source: Source): string {
  return maskedLocation(source) ?? locationText(source)
}

/** For messages. It leaves out a command's arguments, as `shownOrigin` does. */
export function briefLocation(source: Source): string {
  const { location } = source
  return location.type === 'command' && location.args.length > 0
    ? `${location.command} …`
    : shownLocation(source)
}

/** Whether a change from `before` to `after` would let its author read a file or run a program on the host. */
export function changeTouchesHost(
  before: Pick<Source, 'location'> | undefined,
  after: Pick<Source, 'location'>,
): boolean {
  return kindOf(after).touchesHost && !isDeepStrictEqual(before?.location, after.location)
}
