import { useEffect } from "preact/hooks";
import { type Approval, listApprovals } from "../api/approvals.ts";
import { type Resource, useResource } from "../ui/use-resource.ts";

const POLL_MS = 3000;

/** The approvals, kept fresh while the tab is visible. Listing them takes no execution slot. */
export function useApprovals(configured: boolean): Resource<readonly Approval[]> {
  const approvals = useResource(listApprovals);

  useEffect(() => {
    if (!configured) return;
    let stopped = false;
    async function poll() {
      if (stopped) return;
      if (!document.hidden) await approvals.reload();
      setTimeout(poll, POLL_MS);
    }
    setTimeout(poll, POLL_MS);
    return () => {
      stopped = true;
    };
  }, [configured]);

  return approvals;
}
