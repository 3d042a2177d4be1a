/** The only module that knows the Prometheus library. Every label has a bounded set of values. */
import type { CallRecord } from '@toolprism/catalog/store'
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client'

const MAX_FAMILY_LABELS = 200

/** Counts by two labels, and tells a `Counter` only when it is read. That checks and hashes the labels each time. */
class Tally {
  private readonly counts = new Map<string, Map<string | number, number>>()

  constructor(about: { name: string; help: string }, [first, second]: [string, string], registry: Registry) {
    const { counts } = this
    new Counter<string>({
      ...about,
      labelNames: [first, second],
      registers: [registry],
      collect() {
        for (const [one, ofOne] of counts)
          for (const [other, count] of ofOne) this.inc({ [first]: one, [second]: other }, count)
        counts.clear()
      },
    })
  }

  add(one: string, other: string | number): void {
    const ofOne = this.counts.get(one) ?? new Map<string | number, number>()
    this.counts.set(one, ofOne.set(other, (ofOne.get(other) ?? 0) + 1))
  }
}

export class Metrics {
  private readonly registry = new Registry()
  private readonly families = new Set<string>()
  private readonly calls = new Tally(
    { name: 'toolprism_calls_total', help: 'Tool calls, by family and outcome' },
    ['family', 'outcome'],
    this.registry,
  )
  private readonly durations = new Histogram({
    name: 'toolprism_call_duration_seconds',
    help: 'How long tool calls took',
    buckets: [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
    registers: [this.registry],
  })
  private readonly requests = new Tally(
    { name: 'toolprism_http_requests_total', help: 'HTTP requests, by kind of route and status' },
    ['route', 'status'],
    this.registry,
  )
  private readonly tools = this.gauge('toolprism_tools', 'Tools in the catalog')
  private readonly revision = this.gauge('toolprism_revision', 'The revision being served')
  private collectsProcess = false

  call({ family, outcome, durationMs }: CallRecord): void {
    if (this.families.size < MAX_FAMILY_LABELS) this.families.add(family)
    this.calls.add(this.families.has(family) ? family : '(other)', outcome)
    this.durations.observe(durationMs / 1000)
  }

  request(path: string, status: number): void {
    const route = /^\/(mcp|api|results|metrics|healthz|readyz)(?:\/|$)/.exec(path)?.[1] ?? 'other'
    this.requests.add(route, status)
  }

  async render(catalog: {
    revision: number
    tools: readonly unknown[]
  }): Promise<{ text: string; contentType: string }> {
    // The process's own figures cost a timer, so they start with the first scrape.
    if (!this.collectsProcess) collectDefaultMetrics({ register: this.registry })
    this.collectsProcess = true
    this.tools.set(catalog.tools.length)
    this.revision.set(catalog.revision)
    return { text: await this.registry.metrics(), contentType: this.registry.contentType }
  }

  private gauge(name: string, help: string): Gauge {
    return new Gauge({ name, help, registers: [this.registry] })
  }
}
