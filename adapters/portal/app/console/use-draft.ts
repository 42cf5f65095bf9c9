import { useState } from "preact/hooks";
import type { Profile } from "../../../../src/config/limits.ts";
import type { ParameterEntry } from "./parameters.ts";

/** What has been typed into the console. */
export interface Draft {
  readonly sql: string;
  /** By name. An entry outlives its name's use in the SQL, so that editing loses no value. */
  readonly entries: ReadonlyMap<string, ParameterEntry>;
  readonly profile: Profile;
  /** Empty for the server's default. */
  readonly limit: string;
}

const BLANK: Draft = { sql: "", entries: new Map(), profile: "interactive", limit: "" };

/** By account, in memory only: a draft survives an expired session, but never reaches a disk. */
const drafts = new Map<string, Draft>();

export function forgetDrafts(): void {
  drafts.clear();
}

export function useDraft(accountId: string) {
  const stored = () => drafts.get(accountId) ?? BLANK;
  const [draft, setDraft] = useState(stored);
  function edit(change: Partial<Draft>) {
    drafts.set(accountId, { ...stored(), ...change });
    setDraft(stored());
  }
  return { draft, edit };
}
