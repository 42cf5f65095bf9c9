import type { TokenSummary } from "../../access/tokens.ts";
import { toRfc3339 } from "../../clock.ts";

/** A token as the API and `weir token list` give it. */
export function tokenDocument({ id, accountName, label, tools, createdAt, revoked }: TokenSummary) {
  return { id, account: accountName, label, tools, created_at: toRfc3339(createdAt), revoked };
}
