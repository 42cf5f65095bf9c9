import { useId } from "preact/hooks";

interface Props<Option> {
  readonly label: string;
  readonly options: readonly Option[];
  readonly chosen: Option;
  readonly onChoose: (option: Option) => void;
}

/** One of a few options, side by side. They are radio buttons, so the arrow keys work. */
export function Choice<Option extends { readonly title: string }>(props: Props<Option>) {
  const name = useId();
  return (
    <div class="choice" role="radiogroup" aria-label={props.label}>
      {props.options.map((option) => (
        <label key={option.title}>
          <input
            type="radio"
            name={name}
            checked={option.title === props.chosen.title}
            onChange={() => props.onChoose(option)}
          />
          {option.title}
        </label>
      ))}
    </div>
  );
}
