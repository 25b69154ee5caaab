import type { World } from "../model/world";
import type { Player } from "../play/player";
import { MODES, SURFACES } from "../scene/palette";
import type { View } from "../scene/view";
import type { Server } from "../wire/server";
import { button, byId, make, part, setPressed, setText, whole } from "./dom";

const STATUS_MS = 2000;
const NARROW = 900; // px, below which the tuning panel starts out closed
const PHONE = 700; // px, up to which the plots and the legend do too
const LOW = 720; // px of height, up to which the legend does

function fillLegend(list: HTMLElement, colors: Record<string, string>): void {
  for (const [name, color] of Object.entries(colors)) {
    const swatch = make("i");
    swatch.style.background = color;
    list.append(make("li", {}, swatch, name));
  }
}

function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** The bar at the top, with the cameras and the world's size; and the legend. */
export class Toolbar {
  readonly orbit = button("orbit", () => {
    this.player.stop();
    if (this.view.rig.following) this.view.rig.following = false;
    else this.view.overview();
  });
  readonly follow = button("follow", () => {
    this.player.stop();
    this.view.rig.follow();
  });

  private readonly arc = button("arc", () => (this.view.marks.showArc = !this.view.marks.showArc));
  private readonly paths = button("paths", () => (this.view.paths.visible = !this.view.paths.visible));
  private readonly roof = button("roof", () => (this.view.cutRoof = !this.view.cutRoof));
  private readonly tuning = button("tuning-toggle", () => (part("tuning").hidden = !part("tuning").hidden));

  constructor(
    private readonly world: World,
    private readonly view: View,
    private readonly player: Player,
    private readonly server: Server,
  ) {
    part("tuning").hidden = innerWidth < NARROW;
    byId("facts", HTMLDetailsElement).open = innerWidth > PHONE;
    byId("legend", HTMLDetailsElement).open = innerWidth > PHONE && innerHeight > LOW;
    fillLegend(part("pawn-colors"), MODES);
    fillLegend(part("level-colors"), SURFACES);
    server.on("opened", () => this.askStatus());
    setInterval(() => this.askStatus(), STATUS_MS);
  }

  update(): void {
    const { rig, marks, crowd, level, cutRoof } = this.view;
    if (this.player.gaze) rig.following = rig.touched = true;
    setPressed(this.orbit, !rig.following);
    setPressed(this.follow, rig.following);
    setPressed(this.arc, marks.showArc);
    setPressed(this.paths, this.view.paths.visible);
    setPressed(this.roof, cutRoof);
    setPressed(this.tuning, !part("tuning").hidden);
    setText(part("census"), `${counted(crowd.pawnCount, "pawn")} · ${counted(level.colliderCount, "collider")}`);
  }

  private askStatus(): void {
    if (!this.server.connected || document.hidden || this.world.greeting?.recording) return;
    this.server.quick.call("status", {}).then(
      ({ tick_ms: { median } }) => setText(part("cost"), `${median.toFixed(median < 0.1 ? 3 : 2)} ms a tick`),
      () => setText(part("cost"), ""),
    );
  }
}
