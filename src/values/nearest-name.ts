import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 128;

/** The candidate that `name` most plausibly misspells, if any. For hints. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > LONGEST_NAME) return undefined;
  const wanted = name.toLowerCase();
  let nearest: string | undefined;
  let fewestEdits = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(wanted, candidate.toLowerCase());
    if (edits < fewestEdits && edits < wanted.length) {
      nearest = candidate;
      fewestEdits = edits;
    }
  }
  return nearest;
}

/** The question that offers {@link nearestName}, if there is one. */
export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const nearest = nearestName(name, candidates);
  return nearest ? `Did you mean ${nearest}?` : undefined;
}
