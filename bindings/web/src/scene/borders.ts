import { Box3, Group, Vector3 } from "three";
import type { Zone } from "../wire/methods";
import type { Server } from "../wire/server";
import type { Labels } from "./labels";
import { BORDERS } from "./palette";
import { scenePoint } from "./space";
import { Strokes } from "./strokes";

const INSET = 12; // cm, so that two zones' lines along one border can both be seen

/** The box of each zone's region, as far as it lies within the level. */
export class Borders extends Group {
  /** Whether the picture is out of date. */
  hasNews = false;

  private readonly strokes = new Strokes(2);
  private zones: Zone[] = [];

  constructor(
    server: Server,
    private readonly labels: Labels,
  ) {
    super();
    this.add(this.strokes);
    server.on("zones", ({ list }) => {
      this.zones = list;
      this.hasNews = true;
    });
  }

  /** `level` is in the scene's frame. A region often reaches far beyond it, where its edges would be out of sight. */
  update(level: Box3): void {
    this.hasNews = false;
    this.strokes.erase();
    for (const zone of this.zones) {
      const box = new Box3().setFromPoints([zone.min, zone.max].map((at) => scenePoint(new Vector3(...at))));
      if (box.expandByScalar(-INSET).intersect(level).isEmpty()) continue;
      const corner = (bits: number): Vector3 =>
        new Vector3(
          (bits & 1 ? box.max : box.min).x,
          (bits & 2 ? box.max : box.min).y,
          (bits & 4 ? box.max : box.min).z,
        );
      this.strokes.pen(BORDERS[zone.state]);
      for (let bits = 0; bits < 8; bits++) {
        for (const axis of [1, 2, 4]) if (!(bits & axis)) this.strokes.segment(corner(bits), corner(bits | axis));
      }
      const name = zone.state === "up" ? zone.name : `${zone.name} (${zone.state})`;
      this.labels.add(name, box.getCenter(new Vector3()).setY(box.max.y), "name");
    }
  }
}
