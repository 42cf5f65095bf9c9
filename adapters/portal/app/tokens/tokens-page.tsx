import { useState } from "preact/hooks";
import type { Account } from "../api/account.ts";
import { type IssuedToken, listTokens, revokeToken } from "../api/tokens.ts";
import { Loaded } from "../ui/loaded.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { useAction } from "../ui/use-action.ts";
import { useResource } from "../ui/use-resource.ts";
import { NewToken } from "./new-token.tsx";
import { TokenForm } from "./token-form.tsx";
import { TokenList } from "./token-list.tsx";

export function TokensPage({ account }: { account: Account }) {
  const tokens = useResource(listTokens);
  const [issued, setIssued] = useState<IssuedToken>();

  function show(token: IssuedToken) {
    setIssued(token);
    void tokens.reload();
  }

  const revocation = useAction(async (id: string) => {
    await revokeToken(id);
    if (id === issued?.id) setIssued(undefined);
    await tokens.reload();
  });

  return (
    <Page title="Tokens" lead="A token lets an agent query as you. Give each client its own.">
      {issued ? (
        <NewToken token={issued.token} role={account.role} onDone={() => setIssued(undefined)} />
      ) : (
        <TokenForm onCreated={show} />
      )}
      <ErrorNotice error={revocation.error} />
      <Loaded resource={tokens}>
        {(list) => <TokenList tokens={list} onRevoke={revocation.run} />}
      </Loaded>
    </Page>
  );
}
