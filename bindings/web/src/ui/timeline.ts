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
  readonly pause = button("pause", () => this.ask(this.world.clock.paused ? "resume" : "pause"));
  readonly back = button("back", () => this.seek(this.now - 1));
  readonly step = button("step", () => this.stepForward());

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
  private readonly ghosts = new Latest((why) => {
    this.haunted = false;
    complain(why);
  });
  private held = false;
  private haunted = false;
  private summoned = { at: 0, tick: 0, pawn: 0 };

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
    const { clock, chosen, dt } = this.world;
    const last = Math.max(clock.last, this.now);
    if (!this.held && !this.seeks.busy) {
      Object.assign(this.slider, { min: String(clock.first), max: String(last), value: String(this.now) });
    }
    paintTrack(this.slider);
    setText(part("seconds"), `${(this.now * dt).toFixed(2)} s`);
    setText(part("tick"), `tick ${whole(this.now)}`);
    this.pause.ariaLabel = clock.paused ? "Resume" : "Pause";
    this.back.disabled = this.now <= clock.first;
    this.paces.forEach((pace, i) => setPressed(pace, TIMESCALES[i] === clock.timescale));
    setPressed(this.whatIf, this.haunted);

    if (!this.haunted) this.marks.ghost = undefined;
    const isOld = this.summoned.tick !== this.now || this.summoned.pawn !== chosen.id;
    if (isOld && (clock.paused || performance.now() > this.summoned.at + GHOST_MS)) this.summon();
  }

  private ask(method: "pause" | "resume" | "view.step"): void {
    this.server.quick.call(method, {}).catch(complain);
  }

  /** Along the timeline while there is some ahead, since a new tick would end that future. */
  private stepForward(): void {
    const { clock } = this.world;
    if (clock.paused && this.now < clock.last) this.seek(this.now + 1);
    else this.ask("view.step");
  }

  private seek(tick: number): void {
    this.seeks.run(() => this.server.slow.call("view.seek", { tick: Math.max(0, tick) }));
  }

  private summon(): void {
    const { chosen, focus } = this.world;
    this.summoned = { at: performance.now(), tick: this.now, pawn: chosen.id };
    if (!this.haunted || !focus || !this.server.connected) return;
    this.ghosts.run(async () => {
      const seconds = Math.min(GHOST_SECONDS, (this.now - this.world.clock.first) * this.world.dt);
      const result = seconds > 0 ? await this.server.slow.call("whatif", { seconds, trace: chosen.id }) : undefined;
      this.marks.ghost = result?.path && {
        pawn: chosen.id,
        path: result.path,
        distance: result.pawns[0]?.distance ?? 0,
      };
    });
  }
}
