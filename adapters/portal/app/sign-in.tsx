import { useEffect, useRef, useState } from "preact/hooks";
import { type Account, signIn } from "./api/account.ts";
import { Brand } from "./ui/brand.tsx";
import { Field } from "./ui/field.tsx";
import { Form } from "./ui/form.tsx";
import { ErrorNotice, Notice } from "./ui/notice.tsx";
import { useAction } from "./ui/use-action.ts";

interface Props {
  /** Whether a session ran out, as opposed to never having begun. */
  readonly ended: boolean;
  readonly onSignedIn: (account: Account | null) => void;
}

export function SignIn({ ended, onSignedIn }: Props) {
  const [email, setEmail] = useState("");
  const [password, setPassword] = useState("");
  const first = useRef<HTMLInputElement>(null);
  const action = useAction(async () => onSignedIn(await signIn(email.trim(), password)));

  useEffect(() => {
    document.title = "Sign in · Weir";
    first.current?.focus();
  }, []);

  return (
    <>
      <Brand />
      <Form class="card padded stack" onSubmit={action.run}>
        <h1>Sign in</h1>
        {ended && !action.error && <Notice title="Your session has ended. Sign in again." />}
        <ErrorNotice error={action.error} />
        <Field label="Email">
          {/* Not type="email": browsers refuse or rewrite addresses that are not ASCII. */}
          <input
            ref={first}
            inputMode="email"
            autocomplete="username"
            autocapitalize="none"
            spellcheck={false}
            required
            value={email}
            onInput={(event) => setEmail(event.currentTarget.value)}
          />
        </Field>
        <Field label="Password">
          <input
            type="password"
            autocomplete="current-password"
            required
            value={password}
            onInput={(event) => setPassword(event.currentTarget.value)}
          />
        </Field>
        <button type="submit" class="primary" aria-disabled={action.busy}>
          {action.busy ? "Signing in…" : "Sign in"}
        </button>
      </Form>
      <p class="muted small">
        Lost your password? An operator can issue a new one with <code>weir account password</code>.
      </p>
    </>
  );
}
