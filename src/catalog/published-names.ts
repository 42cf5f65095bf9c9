import { foldName } from "../values/text.ts";
import { DEFAULT_SCHEMA, isSqliteName } from "./source-label.ts";
import type { SourceName } from "./source-schema.ts";

/**
 * Gives each table or column a name that SQLite can tell from the others and from `taken`. A name
 * is kept wherever it can be: in a collision, by the one in the default schema that is all in lower
 * case, else by the first there.
 */
export function publishedNames<Item extends SourceName>(
  items: readonly Item[],
  taken: Iterable<string>,
  isAllowed: (name: string) => boolean = () => true,
): Map<Item, string> {
  const used = new Set([...taken].map(foldName));
  const claims = new Map<string, number>();
  for (const { name } of items) claims.set(foldName(name), (claims.get(foldName(name)) ?? 0) + 1);

  const names = new Map<Item, string>();
  const claim = (item: Item, name: string) => {
    const isFree = isAllowed(name) && !used.has(foldName(name));
    if (isFree) {
      used.add(foldName(name));
      names.set(item, name);
    }
    return isFree;
  };

  const isFolded = ({ name }: Item) => Number(name === foldName(name));
  for (const item of items.toSorted((a, b) => isFolded(b) - isFolded(a))) {
    if (!isQualified(item) || claims.get(foldName(item.name)) === 1) claim(item, item.name);
  }
  for (const item of items.filter((item) => !names.has(item))) {
    const base = otherName(item, claims.get(foldName(item.name)) === 1);
    let suffix = 2;
    for (let name = base; !claim(item, name); suffix += 1) name = `${base}_${suffix}`;
  }
  return names;
}

function isQualified({ schema = DEFAULT_SCHEMA }: SourceName): boolean {
  return schema !== DEFAULT_SCHEMA;
}

function otherName(item: SourceName, isReserved: boolean): string {
  const name = isQualified(item) ? `${item.schema}_${item.name}` : item.name;
  return isSqliteName(name) || (isReserved && !isQualified(item)) ? `source_${name}` : name;
}
