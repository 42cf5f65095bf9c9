import type { ComponentChildren } from "preact";

interface Props {
  readonly class: string;
  readonly onSubmit: () => void;
  readonly children: ComponentChildren;
}

/** A form that the browser validates, but never sends. */
export function Form({ onSubmit, ...rest }: Props) {
  const submit = (event: Event) => {
    event.preventDefault();
    onSubmit();
  };
  return <form {...rest} onSubmit={submit} />;
}
