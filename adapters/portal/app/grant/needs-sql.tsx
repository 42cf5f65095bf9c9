import type { ComponentChildren } from "preact";
import { type Grant, sqlStanding } from "../api/grant.ts";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import type { Resource } from "../ui/use-resource.ts";
import { linkTo } from "../use-page.ts";
import { STANDINGS } from "./standings.ts";

interface Props {
  readonly title: string;
  readonly grant: Resource<Grant | null>;
  readonly children: ComponentChildren;
}

/** Explains why a page cannot work, in its place. The server checks every call regardless. */
export function NeedsSql({ title, grant, children }: Props) {
  if (grant.value && sqlStanding(grant.value) === "enabled") return <>{children}</>;
  return (
    <Page title={title}>
      <Loaded resource={grant}>
        {(value) => (
          <Empty title="This page needs SQL">
            {STANDINGS[sqlStanding(value)].meaning} <a href={linkTo("grant")}>See your grant</a>
          </Empty>
        )}
      </Loaded>
    </Page>
  );
}
