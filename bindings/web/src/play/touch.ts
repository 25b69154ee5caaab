import { Vector2 } from "three";
import { part } from "../ui/dom";

/** Calls `move` while a pointer is down on the element, wherever it goes, and then once with nothing. */
function track(element: HTMLElement, move: (event?: PointerEvent) => void): void {
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    move(event);
  });
  element.addEventListener("pointermove", (event) => element.hasPointerCapture(event.pointerId) && move(event));
  element.addEventListener("lostpointercapture", () => move());
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}

/** The stick and the two buttons that a touch screen shows while a pawn is played. */
export class TouchControls {
  forward = 0;
  right = 0;
  jump = false;
  crouch = false;

  /** `onChange` is called at once, so that a tap between two pictures is not missed. */
  constructor(onChange: () => void) {
    const stick = part("stick");
    track(stick, (event) => {
      const { x, y, width } = stick.getBoundingClientRect();
      const push = new Vector2();
      if (event) push.set(event.clientX - x, event.clientY - y).subScalar(width / 2);
      push.divideScalar(width / 3 || 1).clampLength(0, 1);
      [this.right, this.forward] = [push.x, -push.y];
      part("knob").style.translate = `${(push.x * width) / 3}px ${(push.y * width) / 3}px`;
      onChange();
    });
    for (const name of ["jump", "crouch"] as const) {
      track(part(`touch-${name}`), (event) => {
        this[name] = event !== undefined;
        onChange();
      });
    }
  }
}
