import { useEffect } from "preact/hooks";
import { type Grant, setSql, sqlStanding } from "../api/grant.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Facts } from "../ui/facts.tsx";
import { formatTime } from "../ui/format.ts";
import { Loaded } from "../ui/loaded.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { useAction } from "../ui/use-action.ts";
import type { Resource } from "../ui/use-resource.ts";
import { STANDINGS } from "./standings.ts";

export function GrantPage({ grant }: { grant: Resource<Grant | null> }) {
  useEffect(() => void grant.reload(), []);

  const change = useAction(async (enabled: boolean) => {
    try {
      grant.set(await setSql(grant.value ?? null, enabled));
    } catch (error) {
      // After a conflict or a timeout, what is on the screen is no longer known to be true.
      await grant.reload();
      throw error;
    }
  });

  return (
    <Page title="SQL grant" lead="Your own authority to run SQL. Every change is audited.">
      <ErrorNotice error={change.error} />
      <Loaded resource={grant}>
        {(value) => <GrantCard grant={value} busy={change.busy} onChange={change.run} />}
      </Loaded>
    </Page>
  );
}

interface CardProps {
  readonly grant: Grant | null;
  readonly busy: boolean;
  readonly onChange: (enabled: boolean) => void;
}

function GrantCard({ grant, busy, onChange }: CardProps) {
  const { badge, tone, meaning, command } = STANDINGS[sqlStanding(grant)];
  const hasSql = grant?.scope.capabilities.includes("admin_sql") ?? false;
  // Enabling a dead grant would change nothing. Disabling it decides what a renewal brings back.
  const canChange = hasSql || !command;
  return (
    <Card title="Administrator SQL" actions={<Badge tone={tone}>{badge}</Badge>}>
      <div class="padded stack">
        <p role="status">{meaning}</p>
        {command && <pre>{command}</pre>}
        {canChange && (
          <div class="row">
            <button
              type="button"
              class={hasSql ? "danger" : "primary"}
              aria-disabled={busy}
              onClick={() => onChange(!hasSql)}
            >
              {grant ? `${hasSql ? "Disable" : "Enable"} SQL` : "Create grant"}
            </button>
          </div>
        )}
      </div>
      {grant && (
        <div class="card-foot">
          <Facts
            of={{
              Capabilities: grant.scope.capabilities.join(", ") || "None",
              Datasets: grant.scope.datasets.map(({ dataset }) => dataset).join(", ") || "None",
              Expiry: formatTime(grant.expires_at),
              Revision: grant.revision,
            }}
          />
        </div>
      )}
    </Card>
  );
}
