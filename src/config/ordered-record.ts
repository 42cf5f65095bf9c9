/**
 * A record whose keys enumerate in the order given. A plain object would put names such as `2024`
 * first, which would reorder the columns of `SELECT *`.
 */
export function orderedRecord<T>(entries: readonly (readonly [string, T])[]): Record<string, T> {
  const record = Object.fromEntries(entries);
  const keys = entries.map(([key]) => key);
  const isInOrder = Object.keys(record).every((key, index) => key === keys[index]);
  return isInOrder ? record : new Proxy(record, { ownKeys: () => keys });
}
