import { useState } from "preact/hooks";
import type { Role } from "../../../../src/access/authority.ts";
import { CLIENTS, type Client, configurationFor } from "../../../clients/client-configuration.ts";
import { Card } from "../ui/card.tsx";
import { Choice } from "../ui/choice.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";

interface Props {
  readonly token: string;
  readonly role: Role;
  readonly onDone: () => void;
}

/** A token's only showing, with what each client needs to use it. */
export function NewToken({ token, role, onDone }: Props) {
  const [client, setClient] = useState<Client>(CLIENTS[0]);
  const [program, setProgram] = useState("/path/to/weir/dist/adapters/cli/main.js");
  const [configFile, setConfigFile] = useState("/path/to/weir.yaml");
  const connection = { url: location.origin, role, token, local: { program, configFile } };
  const done = (
    <button type="button" onClick={onDone}>
      Done
    </button>
  );

  return (
    <Card title="Your new token" actions={done}>
      <div class="padded stack">
        <Notice tone="warning" title="Copy it now. It is shown only this once." />
        <Copyable name="token" text={token} />
        <Choice<Client> label="Client" options={CLIENTS} chosen={client} onChoose={setClient} />
        <p class="muted">
          Add this to <code>{client.file}</code>, and keep that file out of version control.
          {client.transport === "stdio" &&
            ` ${client.title} starts Weir itself, so it needs two absolute paths on its machine.`}
        </p>
        {client.transport === "stdio" && (
          <div class="columns">
            <Field label="Weir's program">
              <input value={program} onInput={(event) => setProgram(event.currentTarget.value)} />
            </Field>
            <Field label="Config file">
              <input
                value={configFile}
                onInput={(event) => setConfigFile(event.currentTarget.value)}
              />
            </Field>
          </div>
        )}
        <Copyable name="configuration" text={configurationFor(client, connection)} />
      </div>
    </Card>
  );
}
