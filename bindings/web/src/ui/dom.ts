/** The element of index.html with this id. */
export function byId<T extends Element>(id: string, type: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

export function part(id: string): HTMLElement {
  return byId(id, HTMLElement);
}

export function button(id: string, onClick: (event: MouseEvent) => void): HTMLButtonElement {
  const element = byId(id, HTMLButtonElement);
  element.addEventListener("click", onClick);
  return element;
}

/** A string among the children is always text, never markup. */
export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** These two leave the page alone if nothing has changed, so they can be called for every picture. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function setPressed(element: Element, pressed: boolean): void {
  if (element.getAttribute("aria-pressed") !== String(pressed)) element.setAttribute("aria-pressed", String(pressed));
}

/** Fills a slider's track up to its thumb. */
export function paintTrack(slider: HTMLInputElement): void {
  const [min, max] = [Number(slider.min), Number(slider.max)];
  slider.style.setProperty("--fill", String(max > min ? (slider.valueAsNumber - min) / (max - min) : 1));
}

/** Whether the key is meant for the control that has the focus. A player keeps the space bar from buttons. */
export function takesKey({ target, code }: KeyboardEvent, playing: boolean): boolean {
  if (target instanceof HTMLInputElement && !["range", "checkbox"].includes(target.type)) return true;
  if (target instanceof HTMLSelectElement) return true; // letters pick from a list
  if (!(target instanceof Element) || !target.matches("input, button, summary")) return false;
  return code === "Space"
    ? !playing && !target.matches("[type=range]")
    : code.startsWith("Arrow") && target.matches("input");
}

/** A control that is worked by the pointer gives the keys back to the scene. One reached by the keyboard keeps them. */
export function returnFocusTo(scene: HTMLElement): void {
  let byPointer = false;
  addEventListener("pointerdown", () => (byPointer = true), { capture: true });
  addEventListener("keydown", ({ key, target }) => {
    byPointer = false;
    if (key === "Escape" && target instanceof HTMLSelectElement) scene.focus();
  });
  const release = (controls: string) => (): void => {
    if (byPointer && document.activeElement?.matches(controls)) scene.focus();
  };
  addEventListener("click", release("button, summary, [type=checkbox]"));
  addEventListener("change", release("select"));
}

export function whole(number: number): string {
  return (Math.round(number) || 0).toLocaleString("en");
}
