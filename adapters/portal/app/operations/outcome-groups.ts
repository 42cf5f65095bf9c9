import type { Outcome } from "../../../../src/evidence/vocabulary.ts";
import type { Tone } from "../ui/badge.tsx";

/** Outcomes in four groups, which is as many as a chart can keep apart. */
export const GROUPS = [
  { id: "completed", title: "Completed", tone: "good" },
  { id: "refused", title: "Refused", tone: "warning" },
  { id: "failed", title: "Failed", tone: "bad" },
  { id: "unresolved", title: "Unresolved", tone: "neutral" },
] as const satisfies readonly { id: string; title: string; tone: Tone }[];

export type GroupId = (typeof GROUPS)[number]["id"];

const GROUP_OF: Record<Exclude<Outcome, "in_progress">, GroupId> = {
  completed: "completed",
  invalid_request: "refused",
  access_denied: "refused",
  policy_denied: "refused",
  approval_denied: "refused",
  approval_expired: "refused",
  rate_limited: "refused",
  limit_exceeded: "failed",
  deadline_exceeded: "failed",
  unavailable: "failed",
  unresolved: "unresolved",
};

export function outcomesIn(group: GroupId): string[] {
  return Object.entries(GROUP_OF).flatMap(([outcome, id]) => (id === group ? outcome : []));
}

export function toneOf(outcome: string): Tone | undefined {
  return GROUPS.find(({ id }) => outcomesIn(id).includes(outcome))?.tone;
}
