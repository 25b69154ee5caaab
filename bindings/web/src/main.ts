import { Vector2 } from "three";
import { World } from "./model/world";
import { Player } from "./play/player";
import { Stage } from "./scene/stage";
import { View } from "./scene/view";
import { ConsolePane } from "./ui/console";
import { byId, part, returnFocusTo, takesKey } from "./ui/dom";
import { Inspector } from "./ui/inspector";
import { watchForNotices } from "./ui/notices";
import { Timeline } from "./ui/timeline";
import { Toolbar } from "./ui/toolbar";
import { TuningPanel } from "./ui/tuning";
import { Server } from "./wire/server";

const SETTLE_MS = 1200; // after the last change, for the camera to come to rest; then nothing is drawn

function bindKeys(buttons: Record<string, HTMLButtonElement>): void {
  addEventListener("keydown", (event) => {
    const button = buttons[event.key.toLowerCase()];
    if (!button || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || takesKey(event, false))
      return;
    event.preventDefault();
    button.click();
  });
}

/** Returns whether anything has happened lately that could change the picture. */
function watchForChanges(server: Server): () => boolean {
  let [changedAt, askedAt] = [0, 0];
  const note = (): void => void (changedAt = performance.now());
  for (const name of ["frame", "shape", "chosen", "clock", "players", "connection", "lost", "answer"] as const)
    server.on(name, note);
  for (const type of ["click", "wheel", "keydown", "input", "resize"]) addEventListener(type, note, { passive: true });
  addEventListener("pointermove", ({ buttons }) => buttons && note());
  return () => {
    const isUnsettled = askedAt < changedAt + SETTLE_MS;
    askedAt = performance.now();
    return isUnsettled;
  };
}

/** How far the middle of what the panels leave free is left of the window's, and above it, in px. */
function shiftBetweenPanels(): Vector2 {
  const { left, right, top, bottom } = part("middle").getBoundingClientRect();
  const free = new Vector2(left + right, top + bottom - part("console").offsetHeight);
  return new Vector2(innerWidth, innerHeight).sub(free).divideScalar(2);
}

function start(stage: Stage): void {
  const server = new Server();
  const world = new World(server);
  const view = new View(stage, part("labels"), world, server);
  const player = new Player(stage.canvas, world, server);
  const inspector = new Inspector(stage.canvas, world, view, player, server);
  const timeline = new Timeline(world, view.marks, server);
  const toolbar = new Toolbar(world, view, player, server);
  const pane = new ConsolePane(server);
  new TuningPanel(server);
  watchForNotices(server);
  returnFocusTo(stage.canvas);
  bindKeys({
    p: timeline.pause,
    ",": timeline.back,
    ".": timeline.step,
    o: toolbar.orbit,
    f: toolbar.follow,
    "`": pane.toggle,
  });
  const hasChanged = watchForChanges(server);

  let [polledAt, drawnAt, undrawn] = [0, 0, false];
  const animate = (now: number): void => {
    requestAnimationFrame(animate);
    world.advance(player.gaze !== undefined, player.predict());
    player.update(Math.min((now - polledAt) / 1000, 0.25));
    polledAt = now;
    pane.update();
    undrawn ||= hasChanged() || view.paths.hasNews || view.borders.hasNews || player.gaze !== undefined;
    if (!undrawn) return;
    if (stage.isReady()) {
      view.draw(player.gaze, (now - drawnAt) / 1000, shiftBetweenPanels());
      server.acknowledge();
      [drawnAt, undrawn] = [now, false];
    }
    for (const panel of [inspector, timeline, toolbar]) panel.update();
  };
  requestAnimationFrame(animate);
  server.open();
}

function makeStage(): Stage | undefined {
  try {
    return new Stage(byId("scene", HTMLCanvasElement), new URLSearchParams(location.search).has("plain"));
  } catch {
    part("connection").textContent = "This browser has no WebGL 2";
    return undefined;
  }
}

const stage = makeStage();
if (stage) start(stage);
