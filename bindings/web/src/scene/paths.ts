import { BufferGeometry, Group, LineBasicMaterial, LineSegments, Vector3 } from "three";
import type { Lines } from "../wire/methods";
import type { Server } from "../wire/server";
import { PATHS } from "./palette";
import { scenePoint } from "./space";
import { Strokes } from "./strokes";

const ASK_MS = 300;
const LIFT = 8; // cm, so that a line on the floor is not in it
const ARCH_PIECES = 8;

/** Calls `draw` with the two ends of each line, in the scene's frame. */
function forEachLine(lines: Lines, draw: (from: Vector3, to: Vector3) => void): void {
  const point = (at: number): Vector3 => scenePoint(new Vector3().fromArray(lines, at).add(new Vector3(0, 0, LIFT)));
  for (let at = 0; at + 6 <= lines.length; at += 6) draw(point(at), point(at + 3));
}

function arch(from: Vector3, to: Vector3): Vector3[] {
  const height = from.distanceTo(to) / 4;
  return Array.from({ length: ARCH_PIECES + 1 }, (_, i) => {
    const share = i / ARCH_PIECES;
    const point = from.clone().lerp(to, share);
    return point.setY(point.y + 4 * height * share * (1 - share));
  });
}

/** The navigation mesh as far as it has been built, its links, and each pawn's route. */
export class Paths extends Group {
  /** Whether the picture is out of date. */
  hasNews = false;

  private readonly mesh = new LineSegments(new BufferGeometry(), new LineBasicMaterial({ color: PATHS.mesh }));
  private readonly linkStrokes = new Strokes(1.6);
  private readonly routeStrokes = new Strokes(2);
  private lines = { edges: [] as Lines, links: [] as Lines, routes: [] as Lines };
  private revision = -1;
  private isAsking = false;
  /** Where the world's origin lay in the scene when the lines were made. */
  private readonly origin = new Vector3();

  constructor(private readonly server: Server) {
    super();
    this.mesh.frustumCulled = false;
    this.add(this.mesh, this.linkStrokes, this.routeStrokes);
    server.on("opened", () => (this.revision = -1));
    setInterval(() => this.ask(), ASK_MS);
  }

  update(): void {
    const origin = scenePoint(new Vector3());
    if (!this.hasNews && origin.equals(this.origin)) return;
    this.hasNews = false;
    this.origin.copy(origin);

    const ends: Vector3[] = [];
    forEachLine(this.lines.edges, (from, to) => ends.push(from, to));
    this.mesh.geometry.dispose();
    this.mesh.geometry = new BufferGeometry().setFromPoints(ends);
    this.mesh.visible = ends.length > 0;
    this.linkStrokes.pen(PATHS.link).erase();
    forEachLine(this.lines.links, (from, to) => this.linkStrokes.path(arch(from, to)));
    this.routeStrokes.pen(PATHS.route).erase();
    forEachLine(this.lines.routes, (from, to) => this.routeStrokes.segment(from, to));
  }

  private ask(): void {
    if (!this.visible || !this.server.connected || document.hidden || this.isAsking) return;
    this.isAsking = true;
    this.server.quick
      .call("view.paths", { revision: this.revision })
      .then(({ revision, ...lines }) => {
        this.hasNews ||= revision !== this.revision || String(lines.routes) !== String(this.lines.routes);
        this.revision = revision;
        this.lines = { ...this.lines, ...lines };
      })
      .catch(() => (this.revision = -1))
      .finally(() => (this.isAsking = false));
  }
}
