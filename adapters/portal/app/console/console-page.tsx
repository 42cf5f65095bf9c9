import type { Account } from "../api/account.ts";
import { Empty } from "../ui/empty.tsx";
import { Loading } from "../ui/loaded.tsx";
import { ErrorNotice, Notice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { linkTo } from "../use-page.ts";
import { Editor } from "./editor.tsx";
import { Result } from "./result.tsx";
import { useDraft } from "./use-draft.ts";
import { type QueryState, useQuery } from "./use-query.ts";

export function ConsolePage({ account }: { account: Account }) {
  const { draft, edit } = useDraft(account.id);
  const { state, run, cancel } = useQuery();
  return (
    <Page
      title="SQL console"
      lead="One read-only SQLite statement, under the same rules as an agent's."
    >
      <Editor
        draft={draft}
        running={state.kind === "running"}
        onEdit={edit}
        onRun={() => run(draft)}
        onCancel={cancel}
      />
      <Answer state={state} mayBeHeld={account.approvals_configured} />
    </Page>
  );
}

function Answer({ state, mayBeHeld }: { state: QueryState; mayBeHeld: boolean }) {
  switch (state.kind) {
    case "idle":
      return (
        <Empty title="Results appear here">
          The <a href={linkTo("catalog")}>catalog</a> lists the tables. Write <code>:name</code> for
          a parameter.
        </Empty>
      );
    case "running":
      return <Loading>{mayBeHeld ? "Running, or waiting for approval…" : "Running…"}</Loading>;
    case "cancelled":
      return <Notice title="The query was cancelled." />;
    case "failed":
      return <ErrorNotice error={state.error} />;
    case "answered":
      return <Result result={state.result} elapsedMs={state.elapsedMs} />;
  }
}
