import { type Account, signOut } from "./api/account.ts";
import { forgetDrafts } from "./console/use-draft.ts";
import { Brand } from "./ui/brand.tsx";
import { Icon } from "./ui/icon.tsx";
import { ErrorNotice } from "./ui/notice.tsx";
import { useAction } from "./ui/use-action.ts";
import { linkTo, type Page } from "./use-page.ts";

interface Props {
  readonly account: Account;
  readonly pages: readonly Page[];
  readonly current: Page;
  /** How many requests wait for approval. */
  readonly waiting: number;
  readonly onSignedOut: () => void;
}

export function Sidebar({ account, pages, current, waiting, onSignedOut }: Props) {
  const leaving = useAction(async () => {
    await signOut();
    forgetDrafts();
    onSignedOut();
  });

  return (
    <header class="sidebar">
      <Brand />
      <nav aria-label="Pages">
        {pages.map(({ id, title }) => (
          <a key={id} href={linkTo(id)} aria-current={id === current.id ? "page" : undefined}>
            <Icon name={id} />
            {title}
            {id === "approvals" && waiting > 0 && (
              <span class="badge warning">
                {waiting}
                <span class="visually-hidden"> waiting</span>
              </span>
            )}
          </a>
        ))}
      </nav>
      <ErrorNotice error={leaving.error} />
      <div class="account">
        <p>
          <span title={account.name}>{account.name}</span>
          <span class="muted">{account.role}</span>
        </p>
        <button
          type="button"
          class="quiet"
          aria-label="Sign out"
          title="Sign out"
          onClick={() => leaving.run()}
        >
          <Icon name="leave" />
        </button>
      </div>
    </header>
  );
}
