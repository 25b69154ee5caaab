import type { Parameter, Value } from "../wire/methods";
import { make, paintTrack } from "./dom";

export interface ControlListener {
  set(value: Value): void;
  revert(): void;
  /** A number is being typed, or no longer is. */
  edit(): void;
  /** `gesture` is the same throughout one drag. */
  drag(value: number, gesture: string): void;
}

export interface ControlState {
  value: Value;
  /** The file's value, where that is another. */
  saved: Value | undefined;
  inherited: boolean;
}

/** Fine enough that a default such as 584 lies on a step. */
function stepOf({ type, usual_max: end = 1 }: Parameter): number {
  return type === "integer" ? 1 : Math.min(1, 10 ** Math.floor(Math.log10(end / 100)));
}

/** One parameter's row in the tuning panel. */
export class Control {
  readonly element: HTMLElement;
  /** Whether its field holds a number that has not been sent yet. */
  typing = false;

  private readonly revert = make("button", { type: "button", className: "revert", hidden: true });
  private readonly showValue: (value: Value) => void;
  private state: ControlState | undefined;
  private gesture: string | undefined;

  constructor(
    private readonly parameter: Parameter,
    private readonly listener: ControlListener,
  ) {
    const { name, type, doc } = parameter;
    this.element = make(
      "div",
      { className: `control ${type}` },
      make("span", { className: "name" }, name),
      this.revert,
    );
    Object.assign(this.element.dataset, { name, doc });
    this.revert.addEventListener("click", () => listener.revert());
    if (type === "boolean") this.showValue = this.addSwitch();
    else if (type === "choice") this.showValue = this.addChoices();
    else this.showValue = this.addSlider();
  }

  show(state = this.state): void {
    this.state = state;
    if (!state) return;
    const { value, saved, inherited } = state;
    this.element.classList.toggle("changed", saved !== undefined);
    this.element.classList.toggle("inherited", inherited);
    this.revert.hidden = saved === undefined;
    this.revert.textContent = `↺ ${String(saved)}`;
    this.revert.title = `Back to ${String(saved)}, as in the file`;
    // While the thumb is held, the server's values are echoes of where it was.
    if (this.gesture === undefined) this.showValue(value);
  }

  private addSwitch(): (value: Value) => void {
    const box = make("input", { type: "checkbox", role: "switch", ariaLabel: this.parameter.name });
    box.addEventListener("change", () => this.listener.set(box.checked));
    this.element.append(box);
    return (value) => (box.checked = value === true);
  }

  private addChoices(): (value: Value) => void {
    const buttons = (this.parameter.choices ?? []).map((choice) =>
      make("button", { type: "button", onclick: () => this.listener.set(choice) }, choice),
    );
    this.element.append(
      make("div", { className: "segments", role: "group", ariaLabel: this.parameter.name }, ...buttons),
    );
    return (value) => buttons.forEach((choice) => (choice.ariaPressed = String(choice.textContent === value)));
  }

  private addSlider(): (value: Value) => void {
    const { name, unit, min = 0, usual_max: end = 1 } = this.parameter;
    const field = make("input", { type: "text", inputMode: "decimal", ariaLabel: `${name} value`, spellcheck: false });
    const slider = make("input", {
      type: "range",
      ariaLabel: name,
      min: String(min),
      step: String(stepOf(this.parameter)),
    });
    slider.addEventListener("input", () => {
      this.gesture ??= String(Math.random());
      field.value = slider.value;
      paintTrack(slider);
      this.listener.drag(slider.valueAsNumber, this.gesture);
    });
    for (const type of ["change", "pointerup", "blur"]) slider.addEventListener(type, () => (this.gesture = undefined));
    field.addEventListener("input", () => {
      this.typing = true;
      this.listener.edit();
    });
    field.addEventListener("blur", () => (this.typing = false));
    field.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      this.typing = false;
      this.listener.edit();
      field.blur();
    });
    // The server reads what was typed, and says what is wrong with it as the console would.
    field.addEventListener("change", () => {
      if (!this.typing) return;
      this.typing = false;
      this.listener.set(field.value.trim());
    });
    this.element.append(field, make("span", { className: "unit" }, unit.replace("degrees", "deg")), slider);
    return (value) => {
      if (!this.typing) field.value = String(Number(Number(value).toPrecision(7)));
      slider.max = String(Math.max(end, Number(value)));
      slider.value = String(value);
      paintTrack(slider);
    };
  }
}
