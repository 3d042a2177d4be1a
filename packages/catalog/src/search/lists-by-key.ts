/** For tables whose lists are mostly of one item. A Set for each would take several times the memory. */

export function addTo<Item>(table: Map<string, Item[]>, key: string, item: Item): void {
  const list = table.get(key)
  if (list) list.push(item)
  else table.set(key, [item])
}

export function removeFrom<Item>(table: Map<string, Item[]>, key: string, item: Item): void {
  const list = table.get(key) ?? []
  const at = list.indexOf(item)
  if (at >= 0) list.splice(at, 1)
  if (list.length === 0) table.delete(key)
}
