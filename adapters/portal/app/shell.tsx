import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Account } from "./api/account.ts";
import { readGrant } from "./api/grant.ts";
import { ApprovalsPage } from "./approvals/approvals-page.tsx";
import { useApprovals } from "./approvals/use-approvals.ts";
import { CatalogPage } from "./catalog/catalog-page.tsx";
import { ConsolePage } from "./console/console-page.tsx";
import { GrantPage } from "./grant/grant-page.tsx";
import { NeedsSql } from "./grant/needs-sql.tsx";
import { OperationsPage } from "./operations/operations-page.tsx";
import { Sidebar } from "./sidebar.tsx";
import { TokensPage } from "./tokens/tokens-page.tsx";
import { Notice } from "./ui/notice.tsx";
import { useResource } from "./ui/use-resource.ts";
import { type Page, usePage } from "./use-page.ts";

interface Props {
  readonly account: Account;
  readonly onSignedOut: () => void;
}

/** The frame around every page, and what several of them share. */
export function Shell({ account, onSignedOut }: Props) {
  const { pages, current } = usePage(account.role);
  const grant = useResource(async () => (account.role === "admin" ? readGrant() : null));
  const approvals = useApprovals(account.approvals_configured);
  const main = useRef<HTMLElement>(null);
  const at = (id: Page["id"]) => current.id === id;

  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [current]);

  return (
    <div class="shell">
      <Sidebar
        account={account}
        pages={pages}
        current={current}
        waiting={approvals.value?.filter(({ state }) => state === "pending").length ?? 0}
        onSignedOut={onSignedOut}
      />
      <main ref={main} tabIndex={-1} class="stack">
        {!account.data_enabled && (
          <Notice tone="warning" title="Data is switched off">
            Every call fails until an operator sets <code>enabled: true</code> in weir.yaml.
          </Notice>
        )}
        <Kept shown={at("console")}>
          <NeedsSql title="SQL console" grant={grant}>
            <ConsolePage account={account} />
          </NeedsSql>
        </Kept>
        <Kept shown={at("operations")}>
          <NeedsSql title="Operations" grant={grant}>
            <OperationsPage />
          </NeedsSql>
        </Kept>
        {at("catalog") && <CatalogPage />}
        {at("approvals") && <ApprovalsPage account={account} approvals={approvals} />}
        {at("tokens") && <TokensPage account={account} />}
        {at("grant") && <GrantPage grant={grant} />}
      </main>
    </div>
  );
}

/** Hides a page that was left, so that its query can go on waiting and need not run again. */
function Kept({ shown, children }: { shown: boolean; children: ComponentChildren }) {
  const visited = useRef(false);
  visited.current ||= shown;
  return visited.current ? <div hidden={!shown}>{children}</div> : null;
}
