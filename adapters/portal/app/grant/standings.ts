import type { SqlStanding } from "../api/grant.ts";
import type { Tone } from "../ui/badge.tsx";

interface Standing {
  readonly badge: string;
  readonly tone: Tone;
  readonly meaning: string;
  /** What an operator must run, where the administrator cannot put it right alone. */
  readonly command?: string;
}

/** How each state of the SQL grant is put to its holder. */
export const STANDINGS: Record<SqlStanding, Standing> = {
  missing: {
    badge: "No grant",
    tone: "neutral",
    meaning: "You have no grant yet. Being an administrator does not by itself allow SQL.",
  },
  enabled: {
    badge: "Enabled",
    tone: "good",
    meaning: "You and your tokens can read every row of every published table.",
  },
  disabled: {
    badge: "Disabled",
    tone: "neutral",
    meaning: "SQL is switched off for you and your tokens.",
  },
  expired: {
    badge: "Expired",
    tone: "warning",
    meaning: "Your grant has expired, so it allows nothing until an operator renews it.",
    command: "weir grant renew NAME",
  },
  revoked: {
    badge: "Revoked",
    tone: "bad",
    meaning: "Your grant is revoked, so it allows nothing until an operator issues a new one.",
    command: "weir grant set NAME --file FILE --replace",
  },
};
