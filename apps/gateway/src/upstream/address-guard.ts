/** Which addresses a source may reach. The check runs on the address that a socket is about to connect to. */
import { lookup } from 'node:dns'
import { BlockList, isIP } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { ToolprismError } from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'

export type AddressKind = 'public' | 'private' | 'forbidden'

/** Link-local and multicast addresses, and the clouds' metadata services outside those ranges. */
const FORBIDDEN = ranges('169.254.0.0/16 224.0.0.0/3 100.100.100.200/32 fe80::/10 ff00::/8 fd00:ec2::254/128')
const PRIVATE = ranges(
  '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 198.18.0.0/15 ' +
    '::/96 fc00::/7 fec0::/10 64:ff9b:1::/48',
)
/** For a name that only a proxy can resolve. A name with no dot is private too. */
const FORBIDDEN_NAMES = /^(metadata(\.google\.internal|\.goog)?|instance-data(\..*\.internal)?)$/
const PRIVATE_NAMES =
  /^[^.]*$|\.(localhost|localdomain|local|internal|intranet|corp|home|home\.arpa|lan|svc)$/
/** Behind a proxy, DNS may not answer at all. */
const PROXIED_LOOKUP_MS = 2000
const LOOPBACK = new BlockList()
LOOPBACK.addSubnet('127.0.0.0', 8)
LOOPBACK.addAddress('::1', 'ipv6')

/** The list is built at its first use. Most commands connect to nothing. */
function ranges(written: string): () => BlockList {
  let list: BlockList | undefined
  return () => (list ??= blockListOf(written))
}

/** An IPv4 range also covers the IPv6 addresses that carry it: mapped, NAT64 and 6to4. */
function blockListOf(written: string): BlockList {
  const list = new BlockList()
  for (const range of written.split(' ')) {
    const [address = '', bits] = range.split('/')
    list.addSubnet(address, Number(bits), familyOf(address))
    if (isIP(address) !== 4) continue
    const hex = Buffer.from(address.split('.').map(Number)).toString('hex')
    list.addSubnet(`64:ff9b::${address}`, 96 + Number(bits), 'ipv6')
    list.addSubnet(`2002:${hex.slice(0, 4)}:${hex.slice(4)}::`, 16 + Number(bits), 'ipv6')
  }
  return list
}

export function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4'
}

export function classifyAddress(address: string): AddressKind {
  const bare = address.replace(/%.*/, '')
  if (!isIP(bare) || FORBIDDEN().check(bare, familyOf(bare))) return 'forbidden'
  return PRIVATE().check(bare, familyOf(bare)) ? 'private' : 'public'
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1')
}

export function isLoopback(host: string): boolean {
  const bare = withoutBrackets(host)
  return bare === 'localhost' || (isIP(bare) !== 0 && LOOPBACK.check(bare, familyOf(bare)))
}

/** The error for connecting to an address, or undefined if that is allowed. */
export function blockedAddressError(
  host: string,
  address: string,
  mayBePrivate: boolean,
): ToolprismError | undefined {
  return blockedError(host, classifyAddress(address), mayBePrivate)
}

function blockedError(host: string, kind: AddressKind, mayBePrivate: boolean): ToolprismError | undefined {
  if (kind === 'public' || (kind === 'private' && mayBePrivate)) return undefined
  const why =
    kind === 'private'
      ? 'a loopback or private address. To allow it, import the source with --allow-private, or name the address and its port with --base-url'
      : 'a link-local, multicast or metadata address, which is never reached'
  return new ToolprismError('forbidden', `The connection was not made: ${host} is ${why}.`)
}

/** Gives the addresses of a host. */
export type LookUp = (host: string) => Promise<string[]>

export function addressesOf(host: string): Promise<string[]> {
  if (isIP(host)) return Promise.resolve([host])
  return new Promise((resolve, reject) => {
    lookup(host, { all: true }, (error, found) =>
      error ? reject(error) : resolve(found.map(({ address }) => address)),
    )
  })
}

/** The addresses of a host that a socket may connect to. Throws if there is none. */
export async function allowedAddresses(
  host: string,
  mayBePrivate: boolean,
  lookUp: LookUp,
): Promise<string[]> {
  const found = await lookUp(host)
  const allowed = found.filter((address) => !blockedAddressError(host, address, mayBePrivate))
  if (allowed.length === 0) throw blockedAddressError(host, found[0] ?? '', mayBePrivate)
  return allowed
}

/** Names that did not resolve here in time. They are not waited for again at each connection. */
const slowNames = new LRUCache<string, true>({ max: 1000, ttl: 60_000 })

/** Throws if a proxy may not be asked for this host. */
export async function checkProxiedHost(host: string, mayBePrivate: boolean, lookUp: LookUp): Promise<void> {
  let addresses: string[] | undefined = []
  if (!slowNames.has(host)) {
    const tooLate = sleep(PROXIED_LOOKUP_MS, undefined, { ref: false })
    addresses = await Promise.race([lookUp(host).catch(() => []), tooLate])
    if (!addresses) slowNames.set(host, true)
  }
  const error = blockedError(host, classifyProxiedHost(host, addresses ?? []), mayBePrivate)
  if (error) throw error
}

/** The proxy chooses among a name's addresses, so the worst one counts. With none known here, the name decides. */
export function classifyProxiedHost(host: string, addresses: string[]): AddressKind {
  const name = host.replace(/\.$/, '')
  const kinds = addresses.map(classifyAddress)
  if (kinds.includes('forbidden') || FORBIDDEN_NAMES.test(name)) return 'forbidden'
  const isPrivate = addresses.length > 0 ? kinds.includes('private') : PRIVATE_NAMES.test(name)
  return isPrivate ? 'private' : 'public'
}
