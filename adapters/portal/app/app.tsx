import { useEffect, useState } from "preact/hooks";
import { currentAccount } from "./api/account.ts";
import { onSessionEnd } from "./api/request.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";
import { Loaded } from "./ui/loaded.tsx";
import { useResource } from "./ui/use-resource.ts";

/** Sign-in, or the portal of whoever is signed in. */
export function App() {
  const session = useResource(currentAccount);
  const [ended, setEnded] = useState(false);
  const account = session.value;

  useEffect(() => {
    if (!account) return;
    setEnded(false);
    return onSessionEnd(() => {
      setEnded(true);
      session.set(null);
    });
  }, [account]);

  if (account) return <Shell account={account} onSignedOut={() => session.set(null)} />;
  return (
    <main class="entrance">
      <Loaded resource={session}>{() => <SignIn ended={ended} onSignedIn={session.set} />}</Loaded>
    </main>
  );
}
