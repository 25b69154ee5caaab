import type { World } from "../model/world";
import type { Marks } from "../scene/marks";
import { Latest } from "../wire/rpc";
import type { Server } from "../wire/server";
import { button, byId, make, paintTrack, part, setPressed, setText, whole } from "./dom";
import { complain } from "./notices";

const TIMESCALES = [0.1, 0.25, 1];
const GHOST_SECONDS = 3;
const GHOST_MS = 500; // between two ghosts of a running world

/** Pause, step, slow motion, the way back, and the path that the present tuning would have given. */
export class Timeline {
  readonly pause = button("pause", () => void this.server.quick.call("view.toggle_pause", {}).catch(complain));
  readonly back = button("back", () => this.stepBy(-1));
  readonly step = button("step", () => this.stepBy(1));

  private readonly whatIf = button("whatif", () => {
    this.haunted = !this.haunted;
    this.summon();
  });
  private readonly slider = byId("time", HTMLInputElement);
  private readonly paces = TIMESCALES.map((scale) => {
    const onclick = (): void => void this.server.quick.call("timescale", { scale }).catch(complain);
    return make("button", { type: "button", title: `Run at ${scale} times real time`, onclick }, `${scale}×`);
  });
  private readonly seeks = new Latest(complain);
  private readonly ghosts = new Latest((why) => this.drawNothing(why instanceof Error ? why.message : String(why)));
  /** Ticks that were asked for while the server was busy with earlier ones. */
  private owed = 0;
  private held = false;
  private haunted = false;
  private summoned: { at: number; tick: number; pawn?: number | undefined } = { at: 0, tick: 0 };

  constructor(
    private readonly world: World,
    private readonly marks: Marks,
    private readonly server: Server,
  ) {
    part("paces").append(...this.paces);
    this.slider.addEventListener("pointerdown", () => (this.held = true));
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (this.held = false));
    this.slider.addEventListener("input", () => this.seek(this.slider.valueAsNumber));
    server.on("tuning", () => this.summon());
    server.on("opened", ({ recording }) => {
      this.whatIf.hidden = recording;
      this.haunted = false;
    });
  }

  private get now(): number {
    return this.world.playhead.newest + this.world.clock.offset;
  }

  update(): void {
    const { clock, focus, dt } = this.world;
    const last = Math.max(clock.last, this.now);
    if (!this.held && !this.seeks.busy) {
      const disabled = clock.first === clock.last; // there is no history, as in a zone
      const min = disabled ? 0 : clock.first;
      Object.assign(this.slider, { min: String(min), max: String(last), value: String(this.now), disabled });
    }
    paintTrack(this.slider);
    setText(part("seconds"), `${(this.now * dt).toFixed(2)} s`);
    setText(part("tick"), `tick ${whole(this.now)}`);
    this.pause.ariaLabel = clock.paused ? "Resume" : "Pause";
    this.back.ariaDisabled = String(this.now <= clock.first); // it still takes a press, since `now` may be old
    this.paces.forEach((pace, i) => setPressed(pace, TIMESCALES[i] === clock.timescale));
    setPressed(this.whatIf, this.haunted);

    if (!this.haunted) this.marks.ghost = undefined;
    part("whatif-note").hidden = !this.haunted;
    const isOld = this.summoned.tick !== this.now || this.summoned.pawn !== focus?.id;
    if (isOld && (clock.paused || performance.now() > this.summoned.at + GHOST_MS)) this.summon();
  }

  private stepBy(ticks: number): void {
    this.owed += ticks;
    this.seeks.run(() => {
      const owed = this.owed;
      this.owed = 0;
      return this.server.slow.call("view.step", { ticks: owed });
    });
  }

  private seek(tick: number): void {
    this.owed = 0;
    this.seeks.run(() => this.server.slow.call("view.seek", { tick: Math.max(0, tick) }));
  }

  private summon(): void {
    const pawn = this.world.focus?.id;
    this.summoned = { at: performance.now(), tick: this.now, pawn };
    if (!this.haunted || !this.server.connected) return;
    this.ghosts.run(async () => {
      const seconds = Math.min(GHOST_SECONDS, (this.now - this.world.clock.first) * this.world.dt);
      if (pawn === undefined) {
        this.drawNothing("no pawn is chosen");
        return;
      }
      if (seconds <= 0) {
        this.drawNothing("there is no history before this tick");
        return;
      }
      const { path, pawns } = await this.server.slow.call("whatif", { seconds, trace: pawn });
      if (!path || path.length < 2) {
        this.drawNothing("this pawn has not been through a tick yet");
        return;
      }
      const distance = pawns[0]?.distance ?? 0;
      this.marks.ghost = { pawn, path, distance };
      setText(part("whatif-note"), distance < 1 ? "What if: the present tuning leads to the same place." : "");
    });
  }

  private drawNothing(why: string): void {
    this.marks.ghost = undefined;
    setText(part("whatif-note"), `What if has nothing to draw: ${why}.`);
  }
}
