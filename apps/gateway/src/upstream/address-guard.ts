/** Which addresses a source may reach. The check runs on the address that a socket is about to connect to. */
import { lookup } from 'node:dns'
import { BlockList, isIP, type LookupFunction } from 'node:net'
import { ToolprismError } from '@toolprism/catalog'

export type AddressKind = 'public' | 'private' | 'forbidden'

/** Link-local and multicast addresses, and the clouds' metadata services outside those ranges. */
const FORBIDDEN = ranges('169.254.0.0/16 224.0.0.0/3 100.100.100.200/32 fe80::/10 ff00::/8 fd00:ec2::254/128')
const PRIVATE = ranges(
  '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 198.18.0.0/15 ' +
    '::/96 fc00::/7 fec0::/10 64:ff9b:1::/48',
)
const LOOPBACK = new BlockList()
LOOPBACK.addSubnet('127.0.0.0', 8)
LOOPBACK.addAddress('::1', 'ipv6')

/** An IPv4 range also covers the IPv6 addresses that carry it: mapped, NAT64 and 6to4. */
function ranges(written: string): BlockList {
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

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4'
}

export function classifyAddress(address: string): AddressKind {
  const bare = address.replace(/%.*/, '')
  if (!isIP(bare) || FORBIDDEN.check(bare, familyOf(bare))) return 'forbidden'
  return PRIVATE.check(bare, familyOf(bare)) ? 'private' : 'public'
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
  const kind = classifyAddress(address)
  if (kind === 'public' || (kind === 'private' && mayBePrivate)) return undefined
  const why =
    kind === 'private'
      ? 'a loopback or private address. To allow it, import the source with --allow-private, or name the address and its port with --base-url'
      : 'a link-local, multicast or metadata address, which is never reached'
  return new ToolprismError('forbidden', `The connection was not made: ${host} is ${why}.`)
}

/** A DNS lookup that gives a socket only addresses that it may connect to. */
export function guardedLookup(mayBePrivate: boolean): LookupFunction {
  return (host, options, callback) => {
    lookup(host, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, [])
      const allowed = found.filter(({ address }) => !blockedAddressError(host, address, mayBePrivate))
      const [first] = allowed
      if (!first)
        return callback(blockedAddressError(host, found[0]?.address ?? '', mayBePrivate) ?? null, [])
      return options.all ? callback(null, allowed) : callback(null, first.address, first.family)
    })
  }
}
