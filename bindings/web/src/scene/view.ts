import { Box3, MathUtils, Raycaster, Vector2, Vector3 } from "three";
import type { Pawn, World } from "../model/world";
import type { Point } from "../wire/methods";
import type { Server } from "../wire/server";
import { Borders } from "./borders";
import { Crowd } from "./crowd";
import { Labels } from "./labels";
import { Level } from "./level";
import { Marks } from "./marks";
import { shading } from "./materials";
import { Paths } from "./paths";
import { type Gaze, Rig } from "./rig";
import { sceneDirection, scenePoint, worldPoint } from "./space";
import type { Stage } from "./stage";

const SURROUNDINGS = 4000; // cm about the pawns that the first look takes in, of a larger level
const PICK_ANGLE = 0.012; // radians by which a click may miss a far pawn

function top(pawn: Pawn, above = 0): Vector3 {
  return scenePoint(pawn.position).addScaledVector(sceneDirection(pawn.up), pawn.height + above);
}

function isAbout(box: Box3, other: Box3): boolean {
  return box.min.distanceTo(other.min) + box.max.distanceTo(other.max) < box.min.distanceTo(box.max) / 4;
}

/** The picture of the world. */
export class View {
  readonly rig: Rig;
  readonly level: Level;
  readonly crowd = new Crowd();
  readonly marks: Marks;
  readonly paths: Paths;
  readonly borders: Borders;
  cutRoof = false;

  private readonly labels: Labels;
  /** The level's bounds when the camera last took it in. */
  private readonly framed = new Box3();

  constructor(
    private readonly stage: Stage,
    labelLayer: HTMLElement,
    private readonly world: World,
    server: Server,
  ) {
    this.labels = new Labels(labelLayer);
    this.rig = new Rig(stage.camera, stage.canvas);
    this.level = new Level(server);
    this.marks = new Marks(world, this.labels);
    this.paths = new Paths(server);
    this.borders = new Borders(server, this.labels);
    this.level.onRebuilt = () => {
      if (!this.rig.touched && !isAbout(this.framed, this.level.bounds)) this.overview();
    };
    // A server that comes back with another level is looked at anew.
    server.on("opened", () => (this.rig.touched = this.rig.following));
    stage.scene.add(this.level, this.crowd, this.marks, this.paths, this.borders);
  }

  overview(): void {
    const pawns = new Box3();
    this.world.forEachPawn((pawn) => pawns.expandByPoint(scenePoint(pawn.position)));
    const near = pawns.clone().expandByScalar(SURROUNDINGS).intersect(this.level.bounds);
    const bounds = [near, this.level.bounds, pawns].find((box) => !box.isEmpty());
    this.rig.following = false;
    this.framed.copy(this.level.bounds);
    if (bounds) this.rig.frame(bounds);
  }

  /** The origin, if the level is there; or else above its middle. */
  spawnPoint(): Point {
    const { bounds } = this.level;
    const overOrigin = new Vector3(0, 0, 100);
    if (bounds.isEmpty() || bounds.distanceToPoint(scenePoint(overOrigin)) <= 200) return overOrigin.toArray();
    return worldPoint(bounds.getCenter(new Vector3()).setY(bounds.max.y + 1)).toArray();
  }

  /** The id of the pawn under the pointer, or 0. */
  pick({ offsetX, offsetY }: MouseEvent): number {
    const { canvas, camera } = this.stage;
    const caster = new Raycaster();
    caster.setFromCamera(
      new Vector2((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight),
      camera,
    );
    let best = { id: 0, miss: 1 };
    this.world.forEachPawn((pawn) => {
      const feet = scenePoint(pawn.position);
      const reach = pawn.radius + PICK_ANGLE * feet.distanceTo(camera.position);
      const miss = Math.sqrt(caster.ray.distanceSqToSegment(feet, top(pawn))) / reach;
      if (miss < best.miss) best = { id: pawn.id, miss };
    });
    return best.id;
  }

  /** `shift` is how many px the middle of the picture is moved left and up, to lie between the panels. */
  draw(gaze: Gaze | undefined, seconds: number, shift: Vector2): void {
    const { world, stage } = this;
    this.level.update(world.playhead.tick, world.movers);
    this.level.castShadows(!this.cutRoof);
    this.crowd.update(world, (pawn) => {
      if (pawn.id === world.chosen.id) this.labels.add(world.label(pawn.id), top(pawn), "chosen");
      else if (world.names.has(pawn.id) || world.players.has(pawn.id))
        this.labels.add(world.label(pawn.id), top(pawn), "name");
    });
    this.rig.update(world.focus, gaze, seconds);
    stage.aim(this.rig.target, shift);
    this.marks.update(stage.camera.position);
    this.paths.update();
    this.borders.update(this.level.bounds);
    this.shade(gaze !== undefined || this.rig.following);
    this.labels.show(stage.camera);
    stage.draw();
  }

  /** What counts as a floor is the chosen pawn's business. */
  private shade(following: boolean): void {
    const { focus, chosen } = this.world;
    if (chosen.max_slope !== undefined) shading.floorCosine.value = Math.cos(MathUtils.degToRad(chosen.max_slope));
    shading.up.value = focus ? sceneDirection(focus.up) : new Vector3(0, 1, 0);
    shading.feet.value = focus ? scenePoint(focus.position) : this.rig.target.clone();
    shading.peephole.value = focus && following ? focus.height : 0;
    shading.headroom.value = this.cutRoof ? 1.2 * (focus?.height ?? 200) : 1e30;
  }
}
