/** Keyboard, gamepad and touch controls, read as one. Keys go by their place, so that WASD is the same four on every layout. */

const DEAD_ZONE = 0.15;

const KEYS = {
  forward: ["KeyW", "ArrowUp"],
  back: ["KeyS", "ArrowDown"],
  left: ["KeyA"],
  right: ["KeyD"],
  turnLeft: ["ArrowLeft"],
  turnRight: ["ArrowRight"],
  jump: ["Space"],
  crouch: ["KeyC"],
};

/** Amounts are in -1..1. */
export interface Wish {
  forward: number;
  right: number;
  turn: number;
  tilt: number;
  jump: boolean;
  crouch: boolean;
}

export function isMovementKey(code: string): boolean {
  return Object.values(KEYS).some((codes) => codes.includes(code));
}

/** A stick with its dead zone taken out. */
function stick(pad: Gamepad | undefined, firstAxis: number): [x: number, y: number] {
  const [x, y] = [pad?.axes[firstAxis] ?? 0, pad?.axes[firstAxis + 1] ?? 0];
  const length = Math.hypot(x, y);
  const scale = length > DEAD_ZONE ? (Math.min(length, 1) - DEAD_ZONE) / (1 - DEAD_ZONE) / length : 0;
  return [x * scale, y * scale];
}

function gamepad(): Gamepad | undefined {
  // Some browsers offer gamepads to secure pages alone.
  const pads = "getGamepads" in navigator ? navigator.getGamepads() : [];
  return pads.find((pad) => pad?.mapping === "standard") ?? undefined;
}

export function readWish(pressed: ReadonlySet<string>, touch: Omit<Wish, "turn" | "tilt">): Wish {
  const key = (name: keyof typeof KEYS): number => Number(KEYS[name].some((code) => pressed.has(code)));
  const pad = gamepad();
  const [[right, back], [turn, tilt]] = [stick(pad, 0), stick(pad, 2)];
  return {
    forward: key("forward") - key("back") || touch.forward || -back,
    right: key("right") - key("left") || touch.right || right,
    turn: key("turnRight") - key("turnLeft") || turn,
    tilt,
    jump: key("jump") === 1 || touch.jump || pad?.buttons[0]?.pressed === true,
    crouch: key("crouch") === 1 || touch.crouch || pad?.buttons[1]?.pressed === true,
  };
}
