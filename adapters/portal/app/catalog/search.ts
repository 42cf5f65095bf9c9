export interface Searchable<Entry> {
  readonly entries: readonly Entry[];
  readonly nameOf: (entry: Entry) => string;
  /** The other texts that find an entry. */
  readonly textsOf: (entry: Entry) => readonly (string | undefined)[];
}

/** Finds the entries that hold every word: an exact name first, then names, then other texts. */
export function searcher<Entry>({ entries, nameOf, textsOf }: Searchable<Entry>) {
  const index = entries.map((entry) => ({
    entry,
    name: fold(nameOf(entry)),
    text: fold([nameOf(entry), ...textsOf(entry)].join(" ")),
  }));

  return (search: string): Entry[] => {
    const phrase = fold(search).trim();
    const words = phrase.split(/\s+/);
    const holdsAll = (text: string) => words.every((word) => text.includes(word));
    const rank = (name: string) => Number(name === phrase) + Number(holdsAll(name));
    return index
      .filter(({ text }) => holdsAll(text))
      .sort((a, b) => rank(b.name) - rank(a.name))
      .map(({ entry }) => entry);
  };
}

/** Ignores letter case and accents, however they are composed. */
function fold(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/\p{Mn}/gu, "")
    .toLowerCase();
}
