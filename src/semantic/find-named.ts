import type { Path } from "../errors.ts";
import { didYouMean } from "../values/nearest-name.ts";
import { Misfit } from "./misfit.ts";

const MAX_NAMES_LISTED = 12;

/**
 * Looks `name` up among what the caller may use. Since `known` holds nothing else, a hidden name
 * fails exactly as a missing one does.
 */
export function findNamed<T>(known: ReadonlyMap<string, T>, name: string, noun: string, at: Path) {
  const found = known.get(name);
  if (found !== undefined) return found;
  throw new Misfit(at, `No such ${noun} is available.${advice(name, [...known.keys()])}`);
}

function advice(name: string, names: readonly string[]): string {
  const suggestion = didYouMean(name, names);
  if (suggestion) return ` ${suggestion}`;
  if (names.length === 0) return "";
  const more = names.length > MAX_NAMES_LISTED ? ", …" : ".";
  return ` Choose from: ${names.slice(0, MAX_NAMES_LISTED).join(", ")}${more}`;
}
