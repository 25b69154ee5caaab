import type { Client } from "gait-client";
import { MathUtils } from "three";
import type { World } from "../model/world";
import type { Gaze } from "../scene/rig";
import { takesKey } from "../ui/dom";
import { toast } from "../ui/notices";
import type { Input } from "../wire/methods";
import type { Server } from "../wire/server";
import { isMovementKey, readWish } from "./devices";
import { Prediction } from "./prediction";
import { TouchControls } from "./touch";

const MOUSE_DEGREES = 0.15; // a pixel
const FINGER_DEGREES = 0.4; // a pixel
const TURN_DEGREES = 160; // a second, at full input
const RENEW_MS = 1000; // the server lets go of a pawn that it has not heard of for five times this
const ECHO_MS = 600; // after a turn is sent, for which the pawn's yaw may still be an old one

/** Drives the chosen pawn. What the devices say goes to the predicting client, and to the server for when that is idle. */
export class Player {
  /** Set while a pawn is being played. */
  gaze: Gaze | undefined;

  private pawn = 0;
  private readonly pressed = new Set<string>();
  private readonly touch = new TouchControls(() => this.send());
  private prediction: Prediction | undefined;
  private focused = true;
  private jumping = false;
  private turned = false;
  private turnedAt = -Infinity;
  private sent = "";

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly world: World,
    private readonly server: Server,
  ) {
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("keyup", (event) => {
      if (!this.pressed.delete(event.code)) return;
      event.preventDefault();
      this.send();
    });
    addEventListener("blur", () => this.setFocus(false));
    addEventListener("focus", () => this.setFocus(true));
    document.addEventListener("visibilitychange", () => this.setFocus(!document.hidden && document.hasFocus()));
    let finger: PointerEvent | undefined;
    canvas.addEventListener("pointerdown", (event) => (finger = event.pointerType === "mouse" ? undefined : event));
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId !== finger?.pointerId) return;
      this.look((event.clientX - finger.clientX) * FINGER_DEGREES, (event.clientY - finger.clientY) * FINGER_DEGREES);
      finger = event;
    });
    canvas.addEventListener("click", () => {
      // It is refused for a moment after Esc, and in some browsers always. Dragging turns the pawn all the same.
      if (this.gaze && !finger) Promise.resolve(canvas.requestPointerLock()).catch(() => undefined);
    });
    canvas.addEventListener("mousemove", ({ movementX, movementY, buttons }) => {
      if (buttons || document.pointerLockElement === canvas)
        this.look(movementX * MOUSE_DEGREES, movementY * MOUSE_DEGREES);
    });
    server.on("lost", () => this.stop());
    server.on("ousted", ({ id }) => {
      this.stop();
      toast(`Another tab has taken over ${world.label(id)}.`, "warn");
    });
    setInterval(() => this.send(true), RENEW_MS);
  }

  get canPlay(): boolean {
    return this.server.connected && this.world.focus !== undefined && this.world.greeting?.recording === false;
  }

  start(): void {
    const focus = this.world.focus;
    if (this.gaze || !focus || !this.canPlay) return;
    this.gaze = { yaw: focus.yaw, pitch: 22 };
    this.pawn = focus.id;
    this.canvas.focus();
    this.send(true);
  }

  stop(): void {
    if (!this.gaze) return;
    this.letGo();
    this.gaze = undefined;
    if (document.pointerLockElement) document.exitPointerLock();
  }

  /** Takes the ticks that are due, and returns the client if its pawn is the one to show. */
  predict(): Client | undefined {
    this.prediction?.client?.update();
    return this.prediction?.active;
  }

  update(seconds: number): void {
    if (!this.focused) return;
    const wish = readWish(this.pressed, this.touch);
    const focus = this.world.focus;
    if (wish.jump && this.pressed.size === 0) this.start();
    if (focus?.id !== this.pawn) this.stop();
    if (!this.gaze || !focus) return;
    this.look(wish.turn * TURN_DEGREES * seconds, wish.tilt * TURN_DEGREES * seconds);
    // A turning floor or a script may turn the pawn too.
    const client = this.prediction?.client;
    const isTurning = this.turned || performance.now() < this.turnedAt + ECHO_MS;
    if (!isTurning && !this.world.clock.paused) this.gaze.yaw = focus.yaw;
    else if (client) client.yaw = this.gaze.yaw;
    this.send();
  }

  private press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey || takesKey(event, this.gaze !== undefined)) return;
    if (event.code === "Escape") this.stop();
    if (!isMovementKey(event.code)) return;
    this.focused = true;
    this.start();
    if (!this.gaze) return;
    event.preventDefault();
    this.pressed.add(event.code);
    this.send();
  }

  private look(right: number, down: number): void {
    if (!this.gaze) return;
    this.gaze.pitch = MathUtils.clamp(this.gaze.pitch + down, -8, 85);
    if (right === 0) return;
    this.gaze.yaw = MathUtils.euclideanModulo(this.gaze.yaw + right + 180, 360) - 180;
    this.turned = true;
  }

  private setFocus(focused: boolean): void {
    this.focused = focused;
    if (!focused && this.gaze) this.letGo();
  }

  private letGo(): void {
    this.pressed.clear();
    this.jumping = false;
    this.sent = "";
    this.prediction?.close();
    this.prediction = undefined;
    if (this.server.connected) this.server.quick.notify("view.let_go", {});
  }

  private send(evenIfSame = false): void {
    if (!this.gaze || !this.focused) return;
    const { forward, right, jump, crouch } = readWish(this.pressed, this.touch);
    const predicting = this.prediction?.active;
    const input: Input = {
      pawn: this.pawn,
      move: [forward, right, Number(jump) - Number(crouch)],
      crouch,
      predicted: !!predicting,
    };
    this.prediction?.client?.move(...input.move);
    this.prediction?.client?.crouch(crouch);
    const held = JSON.stringify(input);
    if (held === this.sent && !this.turned && jump === this.jumping && !evenIfSame) return;
    if (this.turned) input.yaw = this.gaze.yaw;
    if (this.turned && predicting) predicting.yaw = this.gaze.yaw;
    if (jump !== this.jumping) {
      if (!predicting) input.jump = jump;
      else if (jump) predicting.jump();
      else predicting.stopJump();
    }
    this.sent = held;
    this.jumping = jump;
    if (this.turned) this.turnedAt = performance.now();
    this.turned = false;
    this.server.quick.notify("view.play", input);
    const wantsClient =
      this.world.greeting?.can_predict && (!this.prediction || (evenIfSame && this.prediction.hasEnded));
    if (wantsClient) this.prediction = new Prediction(this.world, this.server);
  }
}
