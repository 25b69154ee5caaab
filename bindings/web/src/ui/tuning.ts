import type { Change, Parameter, Profile, Tuning } from "../wire/methods";
import { Latest } from "../wire/rpc";
import type { Server } from "../wire/server";
import { Control } from "./control";
import { button, byId, make, part } from "./dom";
import { complain, toast, withdrawComplaint } from "./notices";

/** Only the order is the page's. A parameter that is not named here comes under the last heading. */
const HEADINGS = {
  Run: "max_speed acceleration deceleration initial_speed steering friction stop_speed face_movement turn_rate",
  Jump: "jump_speed gravity_scale air_control max_jumps jump_cut coyote_time jump_buffer max_fall_speed",
  Arc: "fall_gravity apex_gravity apex_speed air_drag",
  Walls: "wall_slide_speed wall_jump_speed wall_jump_push mantle_height",
  Ground: "max_slope step_up step_down",
  Body: "radius height crouch_height crouch_speed collide_pawns mass push_pawns standable",
  More: "",
};

const HELP = {
  live: "Every change is in force from the next tick. Point at a parameter to read what it does.",
  replay: "These are the replay's values, which cannot be changed here. Point at a parameter to read what it does.",
};

function describe({ profile, name, to }: Change): string {
  return `${profile === "default" ? "" : `${profile}.`}${name} = ${String(to)}`;
}

/** A control for each row of the server's table of parameters, for one profile at a time. */
export class TuningPanel {
  private readonly controls = new Map<string, Control>();
  private readonly profiles = byId("profile", HTMLSelectElement);
  private readonly save = button("save", () => this.request("save", "Saved"));
  private readonly undo = button("undo", () => this.request("undo", "Back to"));
  private tuning: Tuning = { profiles: [], diff: [] };
  /** The profile to show, once the server has told of it. */
  private wanted = "default";
  private pawnsProfile: string | undefined;

  constructor(private readonly server: Server) {
    server.on("opened", ({ parameters, recording }) => this.build(parameters, recording));
    server.on("tuning", (tuning) => this.receive(tuning));
    server.on("chosen", ({ profile }) => {
      if (profile === undefined || profile === this.pawnsProfile) return;
      this.pawnsProfile = this.wanted = profile;
      this.show();
    });
    this.profiles.addEventListener("change", () => {
      this.wanted = this.profiles.value;
      this.show();
    });
    for (const type of ["pointerover", "focusin"])
      part("controls").addEventListener(type, (event) => this.explain(event));
  }

  private build(parameters: Parameter[], readOnly: boolean): void {
    const unplaced = new Map<string, HTMLElement>();
    for (const parameter of parameters) {
      const control = this.makeControl(parameter);
      this.controls.set(parameter.name, control);
      unplaced.set(parameter.name, control.element);
    }
    const sections = Object.entries(HEADINGS).map(([title, listed]) => {
      const names = listed ? listed.split(" ") : [...unplaced.keys()];
      const rows = names.flatMap((name) => unplaced.get(name) ?? []);
      for (const name of names) unplaced.delete(name);
      return make("fieldset", { disabled: readOnly }, make("legend", {}, title), ...rows);
    });
    part("controls").replaceChildren(...sections);
    this.save.hidden = this.undo.hidden = readOnly;
    part("help").textContent = readOnly ? HELP.replay : HELP.live;
  }

  private makeControl(parameter: Parameter): Control {
    const setting = (): string => `${this.profiles.value}.${parameter.name}`;
    const requests = new Latest((why) => {
      complain(why);
      control.show();
    });
    const send = (request: () => Promise<unknown>): void => requests.run(() => request().then(withdrawComplaint));
    const control = new Control(parameter, {
      set: (value) => {
        const name = setting();
        send(() => this.server.quick.call("set", { name, value }));
      },
      drag: (value, gesture) => {
        const name = setting();
        send(() => this.server.quick.call("view.drag", { name, value, gesture }));
      },
      revert: () => {
        const change = this.unsaved(this.find(this.profiles.value), parameter.name);
        if (change) send(() => this.server.quick.call("view.revert", { name: `${change.profile}.${change.name}` }));
      },
      edit: () => this.show(),
    });
    return control;
  }

  private receive(tuning: Tuning): void {
    const names = tuning.profiles.map(({ name }) => name);
    if (names.join("\n") !== this.tuning.profiles.map(({ name }) => name).join("\n")) {
      this.profiles.replaceChildren(...names.map((name) => make("option", { value: name }, name)));
    }
    this.tuning = tuning;
    this.save.textContent = tuning.diff.length > 0 ? `Save ${tuning.diff.length}` : "Save";
    this.save.title = tuning.file
      ? `Write the changes into ${tuning.file}`
      : "Start the server with --tuning FILE to save";
    this.show();
  }

  private show(): void {
    const profile = this.find(this.wanted) ?? this.find("default");
    if (!profile) return;
    // A click on Save sends the number that is being typed, so Save has to be ready for it.
    const isTyping = [...this.controls.values()].some(({ typing }) => typing);
    this.save.disabled = this.tuning.file === undefined || (this.tuning.diff.length === 0 && !isTyping);
    if (this.profiles.value !== profile.name) this.profiles.value = profile.name;
    for (const [name, control] of this.controls) {
      const inherited = profile.extends !== undefined && !(name in profile.own);
      control.show({ value: profile.values[name] ?? 0, saved: this.unsaved(profile, name)?.from, inherited });
    }
  }

  private find(name: string | undefined): Profile | undefined {
    return this.tuning.profiles.find((profile) => profile.name === name);
  }

  /** How a value differs from the file, in this profile or in the one that it is inherited from. */
  private unsaved(profile: Profile | undefined, name: string): Omit<Change, "to"> | undefined {
    if (!profile) return undefined;
    const change = this.tuning.diff.find((entry) => entry.profile === profile.name && entry.name === name);
    if (change) return change;
    const [own, parent] = [profile.own[name], this.find(profile.extends)];
    if (own === undefined) return this.unsaved(parent, name);
    // The diff leaves out an override that equals the inherited value, though it keeps the value from following that.
    return parent && !(name in profile.saved) ? { profile: profile.name, name, from: own } : undefined;
  }

  private explain({ target }: Event): void {
    const row = target instanceof Element && target.closest<HTMLElement>(".control");
    if (row) part("help").replaceChildren(make("b", {}, row.dataset.name ?? ""), " ", row.dataset.doc ?? "");
  }

  private request(method: "save" | "undo", done: string): void {
    this.server.quick.call(method, {}).then((changes) => {
      if (changes.length > 0) toast(`${done} ${changes.map(describe).join(", ")}`);
    }, complain);
  }
}
