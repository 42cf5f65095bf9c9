import { useMemo, useState } from "preact/hooks";
import { type Catalog, readCatalog } from "../api/catalog.ts";
import { Choice } from "../ui/choice.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import { useResource } from "../ui/use-resource.ts";
import { sectionsOf } from "./sections.tsx";

export function CatalogPage() {
  const catalog = useResource(readCatalog);
  return (
    <Page title="Catalog" lead="What you may query, as your agents discover it.">
      <Loaded resource={catalog}>{(value) => <CatalogBrowser catalog={value} />}</Loaded>
    </Page>
  );
}

function CatalogBrowser({ catalog }: { catalog: Catalog }) {
  const sections = useMemo(() => sectionsOf(catalog), [catalog]);
  const [section, setSection] = useState(sections[0]);
  const [search, setSearch] = useState("");
  if (!section) return null;
  return (
    <>
      <div class="row spread">
        <Choice label="Section" options={sections} chosen={section} onChoose={setSection} />
        <input
          type="search"
          aria-label="Search the catalog"
          placeholder="Search names and descriptions"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      </div>
      {section.show(search)}
    </>
  );
}
