import { MathUtils } from "three";
import type { World } from "../model/world";
import type { Player } from "../play/player";
import { metres } from "../scene/marks";
import { MODES } from "../scene/palette";
import type { View } from "../scene/view";
import type { Contact, Sample } from "../wire/messages";
import type { Connection } from "../wire/methods";
import type { Server } from "../wire/server";
import { button, byId, make, part, setPressed, setText } from "./dom";
import { complain } from "./notices";
import { Plot } from "./plot";

const PLOT_SECONDS = 5;
const CLICK_SLOP = 4; // px; a pointer that has moved farther was turning the camera

function slope(contact: Contact | undefined, { up }: Sample): string {
  return contact ? `${MathUtils.radToDeg(contact.normal.angleTo(up)).toFixed(1)}°` : "none";
}

function roundTrip({ connected, rtt, loss = 0 }: Connection): string {
  if (!connected) return "away";
  return rtt === undefined ? "not measured" : `${Math.round(1000 * rtt)} ms, ${Math.round(100 * loss)}% lost`;
}

/** The chosen pawn: how it is chosen, and what is told of it. */
export class Inspector {
  private readonly list = byId("pawn", HTMLSelectElement);
  private readonly play = button("play", () => (this.player.gaze ? this.player.stop() : this.player.start()));
  private readonly spawner = button("spawn", ({ detail: clicks }) => clicks < 2 && this.spawn());
  private readonly plots = [
    new Plot("speed", "#5aa2ff", ({ velocity, up }) => velocity.clone().projectOnPlane(up).length(), 0),
    new Plot("height", "#ffc53d", ({ position, up }) => position.dot(up)),
  ];
  private listed: { names: World["names"]; players: World["players"]; shown: number } | undefined;
  /** A pawn of this name is chosen whenever one appears: after a respawn, or a restart of the server. */
  private favourite: string | undefined = "hero";
  private toPlay = 0;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly world: World,
    private readonly view: View,
    private readonly player: Player,
    private readonly server: Server,
  ) {
    this.list.addEventListener("change", () => this.choose(Number(this.list.value)));
    server.on("frame", (frame) => {
      const [favourite] = [...(frame.world?.names ?? [])].find(([, name]) => name === this.favourite) ?? [];
      if (favourite && !player.gaze) world.choose(favourite);
      if (world.chosen.id === 0) world.choose(this.firstPawn());
    });
    let pressed: MouseEvent | undefined;
    canvas.addEventListener("pointerdown", (event) => (pressed = event));
    canvas.addEventListener("click", (event) => {
      const moved = pressed ? Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) : 0;
      const id = moved < CLICK_SLOP && !player.gaze ? view.pick(event) : 0;
      if (id) this.choose(id);
    });
  }

  update(): void {
    const { world, player } = this;
    this.fillList();
    if (this.toPlay === world.focus?.id) {
      this.toPlay = 0;
      player.start();
    }
    this.play.disabled = !player.canPlay;
    this.play.hidden = this.spawner.hidden = world.greeting?.recording === true;
    setText(this.play, player.gaze ? "Stop playing" : "Play");
    setPressed(this.play, player.gaze !== undefined);
    part("keys").hidden = part("touch").hidden = !player.gaze;
    part("facts").hidden = part("mode").hidden = !world.focus;
    part("nobody").hidden = world.focus !== undefined;
    if (world.focus) this.describe(world.focus);
    this.describePlayer();
  }

  private choose(id: number): void {
    this.favourite = this.world.names.get(id);
    this.world.choose(id);
  }

  private firstPawn(): number {
    let [first = 0] = this.world.names.keys();
    this.world.forEachPawn(({ id }) => (first ||= id));
    return first;
  }

  private fillList(): void {
    const { names, players, chosen, focus } = this.world;
    // A pawn that is gone stays chosen, since a rewind may bring it back, but it is not listed.
    const shown = focus || names.has(chosen.id) ? chosen.id : 0;
    if (this.listed?.names === names && this.listed.players === players && this.listed.shown === shown) return;
    this.listed = { names, players, shown };
    const ids = [...new Set([...names.keys(), ...players.keys(), shown])];
    const option = (id: number): HTMLOptionElement =>
      make("option", { value: String(id), selected: id === shown }, id ? this.world.label(id) : "No pawn");
    this.list.replaceChildren(...ids.map(option));
  }

  private describe(focus: Sample): void {
    const { trace, chosen, dt } = this.world;
    const mode = this.world.stance(focus);
    setText(part("mode"), mode);
    part("mode").style.color = MODES[mode] ?? "";
    setText(
      part("position"),
      focus.position
        .toArray()
        .map((cm) => String(Math.round(cm) || 0))
        .join(", "),
    );
    setText(part("floor"), slope(focus.floor, focus));
    setText(part("wall"), slope(focus.wall, focus));
    const { arc } = chosen;
    setText(
      part("jump"),
      arc?.lands ? `${metres(arc.height)} up, ${arc.seconds.toFixed(2)} s` : arc ? "never lands" : "",
    );
    const ticks = PLOT_SECONDS / dt;
    const samples = trace.filter(({ tick }) => tick <= focus.tick && tick >= focus.tick - ticks);
    for (const plot of this.plots) plot.draw(samples, ticks);
  }

  private describePlayer(): void {
    const { players, chosen, connection } = this.world;
    const name = connection.pawn === chosen.id ? players.get(chosen.id) : undefined;
    part("player").hidden = name === undefined;
    setText(part("player-name"), name ?? "");
    setText(part("round-trip"), roundTrip(connection));
    setText(part("corrections"), String(connection.corrections ?? "does not predict"));
  }

  private spawn(): void {
    this.server.quick.call("view.spawn", { position: this.view.spawnPoint() }).then(({ id, name }) => {
      this.choose(id);
      this.favourite = name;
      this.toPlay = id;
    }, complain);
  }
}
