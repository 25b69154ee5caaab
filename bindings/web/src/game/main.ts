/** The demo's game: run about, and tag others with a beam. scripts/examples/demo/players.lua is the server's half. */
import { type Client, connect, type Pawn, type Vec } from "gait-client";
import { MathUtils, Vector2, Vector3 } from "three";
import { readWish } from "../play/devices";
import { sceneDirection } from "../scene/space";
import { Stage } from "../scene/stage";
import { byId, returnFocusTo } from "../ui/dom";
import { connectSliders, showFigures, showNames, showStatus } from "./hud";
import { colorOf, Scenery } from "./scenery";

const MOUSE_DEGREES = 0.12; // for each pixel
const TURN_DEGREES = 150; // in a second, by the arrow keys or a stick
const CAMERA_DISTANCE = 850; // cm, as are the next three
const CAMERA_RADIUS = 30;
const SIGHT_ABOVE_HEAD = 45;
const RANGE = 6000;
const ACTIONS: Record<string, string> = { ShiftLeft: "sprint", ShiftRight: "sprint", KeyE: "dash" }; // by key

const query = new URLSearchParams(location.search);
const canvas = byId("scene", HTMLCanvasElement);
const pressed = new Set<string>();

/** The line through the sight, which starts over the pawn's head. */
function aimOf(client: Client, { position, height }: Pawn): { from: Vector3; way: Vector3 } {
  const [yaw, pitch] = [MathUtils.degToRad(client.yaw), MathUtils.degToRad(client.pitch)];
  return {
    from: new Vector3(position.x, position.y, position.z + height + SIGHT_ABOVE_HEAD),
    way: new Vector3(Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch)),
  };
}

function look(client: Client, right: number, down: number): void {
  client.yaw += right;
  client.pitch = MathUtils.clamp(client.pitch - down, -80, 60);
}

function fire(client: Client, scenery: Scenery): void {
  const pawn = client.drawnPawn;
  if (!pawn) return;
  const { from, way } = aimOf(client, pawn);
  const to = from.clone().addScaledVector(way, RANGE);
  client.send("fire", { from: { x: from.x, y: from.y, z: from.z }, to: { x: to.x, y: to.y, z: to.z } });
  // The player's own beam is drawn at once, without waiting for the server to say what it hit.
  const muzzle = { ...pawn.position, z: pawn.position.z + 0.7 * pawn.height };
  scenery.addBeam(muzzle, client.sweep(from, to)?.point ?? to, colorOf(pawn));
}

function act(client: Client, key: string, on: boolean): void {
  const name = ACTIONS[key];
  try {
    if (name) client.act(name, on);
  } catch (error) {
    console.warn(error); // The page also plays on servers that declare no such action.
  }
}

function listen(client: Client, scenery: Scenery): void {
  addEventListener("keydown", ({ code, repeat }) => {
    pressed.add(code);
    if (code === "KeyF" && !repeat) fire(client, scenery);
    if (code === "Space" && !repeat) client.jump();
    if (!repeat) act(client, code, true);
  });
  addEventListener("keyup", ({ code }) => {
    pressed.delete(code);
    act(client, code, false);
  });
  addEventListener("blur", () => {
    for (const code of pressed) act(client, code, false);
    pressed.clear();
    client.move(0, 0); // a hidden tab gets no more frames in which to let go
  });
  addEventListener("pagehide", () => void client.close());
  canvas.addEventListener("mousedown", () => {
    if (document.pointerLockElement) fire(client, scenery);
    else void canvas.requestPointerLock();
  });
  canvas.addEventListener("mousemove", ({ movementX, movementY }) => {
    if (document.pointerLockElement) look(client, MOUSE_DEGREES * movementX, MOUSE_DEGREES * movementY);
  });
  client.on("shot", (value) => {
    const shot = value as unknown as { by: number; from: Vec; to: Vec; color: string; hit?: number };
    if (shot.by !== client.id) scenery.addBeam(shot.from, shot.to, shot.color);
    else if (shot.hit) byId("sight", HTMLElement).animate({ scale: [2.5, 1], borderColor: ["#ff4d5e", "#fff"] }, 350);
  });
}

function follow(stage: Stage, client: Client, pawn: Pawn): void {
  const { from, way } = aimOf(client, pawn);
  const behind = from.clone().addScaledVector(way, -CAMERA_DISTANCE);
  behind.lerpVectors(from, behind.clone(), Math.max(client.sweep(from, behind, CAMERA_RADIUS)?.fraction ?? 1, 0.05));
  stage.camera.position.copy(sceneDirection(behind));
  stage.camera.lookAt(sceneDirection(from));
  stage.aim(sceneDirection(from), new Vector2());
}

async function play(): Promise<void> {
  const stage = new Stage(canvas, query.has("plain"));
  const scenery = new Scenery();
  stage.scene.add(scenery);
  const { url } = (await (await fetch("players.json")).json()) as { url: string };
  const client = await connect(url, {
    name: query.get("name") ?? undefined,
    ticket: location.hash.slice(1) || undefined,
  });
  void client.closed.then(({ reason, detail }) =>
    showStatus(`Disconnected: ${detail || reason}. Reload to join again.`),
  );
  client.pitch = -12;
  connectSliders(client);
  returnFocusTo(canvas);
  listen(client, scenery);

  let lastTime = performance.now();
  let wasJumping = false;
  const frame = (time: number): void => {
    if (client.end) return;
    requestAnimationFrame(frame);
    const wish = readWish(pressed, { forward: 0, right: 0, jump: false, crouch: false });
    const turn = TURN_DEGREES * MathUtils.clamp((time - lastTime) / 1000, 0, 0.1);
    look(client, wish.turn * turn, wish.tilt * turn);
    client.move(wish.forward, wish.right, Number(wish.jump) - Number(wish.crouch));
    client.crouch(wish.crouch);
    if (wish.jump && !wasJumping && !pressed.has("Space")) client.jump();
    if (!wish.jump && wasJumping) client.stopJump();
    [lastTime, wasJumping] = [time, wish.jump];
    client.update();

    if (!stage.isReady()) return;
    const [own, others] = [client.drawnPawn, client.pawns()];
    const pawns = own ? [own, ...others] : others;
    showStatus(own ? "" : "Waiting for the server to give this player a pawn…");
    showFigures(client, pawns, own);
    if (!own) return;
    scenery.update(client, pawns);
    follow(stage, client, own);
    showNames(others, stage.camera);
    stage.draw();
  };
  requestAnimationFrame(frame);
}

play().catch((error: unknown) => showStatus(`Cannot join: ${error instanceof Error ? error.message : String(error)}`));
