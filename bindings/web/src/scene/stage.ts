import {
  DirectionalLight,
  Fog,
  HemisphereLight,
  MathUtils,
  PerspectiveCamera,
  Scene,
  type Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { SKY } from "./palette";

const SHADOW_TEXELS = 2048;
const FIELD_HEIGHT = 42; // degrees that the camera takes in, at least
const FIELD_WIDTH = 50;
const TO_SUN = new Vector3(-0.42, 0.8, -0.5).normalize();

function isSoftware(gl: WebGLRenderingContext | WebGL2RenderingContext): boolean {
  const info = gl.getExtension("WEBGL_debug_renderer_info");
  return /swiftshader|llvmpipe|software/i.test(String(gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER)));
}

/** The renderer, the light and the air. The sky is the page's background, which shows through the canvas. */
export class Stage {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(FIELD_HEIGHT);

  private readonly renderer: WebGLRenderer;
  private readonly gl: WebGL2RenderingContext;
  private readonly sun = new DirectionalLight("#fff1dc", 2.5);
  private readonly fog = new Fog(SKY.horizon);
  private readonly software: boolean;
  private drawing: WebGLSync | null = null;
  private drawnAt = 0;
  private restUntil = 0;

  /** `plain` leaves out shadows, smoothing and half of the resolution. It throws if there is no WebGL 2. */
  constructor(
    readonly canvas: HTMLCanvasElement,
    private readonly plain: boolean,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: !plain, alpha: true });
    this.renderer.shadowMap.enabled = !plain;
    this.gl = this.renderer.getContext() as WebGL2RenderingContext;
    this.software = isSoftware(this.gl);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(SHADOW_TEXELS);
    this.sun.shadow.radius = 1.5;
    this.scene.fog = this.fog;
    this.scene.add(this.sun, this.sun.target, new HemisphereLight("#bcd0ff", "#6b7090", 1.45));
    canvas.style.background = `linear-gradient(${SKY.zenith}, ${SKY.horizon} 60%)`;
  }

  /**
   * Whether the last picture is done. Without a GPU, drawing takes the processor from the server, which is most often
   * on the same machine; so it then rests for as long as it has worked.
   */
  isReady(): boolean {
    const now = performance.now();
    if (this.drawing) {
      if (this.gl.clientWaitSync(this.drawing, 0, 0) === this.gl.TIMEOUT_EXPIRED) return false;
      this.gl.deleteSync(this.drawing);
      this.drawing = null;
      this.restUntil = now + Math.min(now - this.drawnAt, 1000);
    }
    return now >= this.restUntil;
  }

  /** Fits the depth range, the fog and the shadows to how far away `target` is. `shift` is as for View.draw. */
  aim(target: Vector3, shift: Vector2): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const distance = this.camera.position.distanceTo(target);
    const ratio = this.plain ? 0.5 : Math.min(devicePixelRatio, 2);
    if (this.canvas.width !== Math.floor(width * ratio) || this.canvas.height !== Math.floor(height * ratio)) {
      this.renderer.setDrawingBufferSize(width, height, ratio);
    }
    this.fog.near = 1.2 * distance + 1500;
    this.fog.far = 6 * distance + 20000;
    // The camera's own angle is the vertical one, so in an upright window it has to grow for the width to fit.
    const halfHeight = Math.atan((Math.tan(MathUtils.degToRad(FIELD_WIDTH / 2)) * height) / width);
    this.camera.fov = Math.max(FIELD_HEIGHT, 2 * MathUtils.radToDeg(halfHeight));
    this.camera.near = distance / 30;
    this.camera.far = this.fog.far;
    this.camera.setViewOffset(width, height, shift.x, shift.y, width, height);
    this.camera.updateMatrixWorld();
    this.aimSun(target, 2 ** (Math.ceil(2 * Math.log2(MathUtils.clamp(0.8 * distance, 2000, 1e6))) / 2));
  }

  draw(): void {
    this.renderer.render(this.scene, this.camera);
    this.drawnAt = performance.now();
    if (this.software) this.drawing = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  }

  /** The shadow map moves by whole texels, or its edges would crawl. */
  private aimSun(target: Vector3, reach: number): void {
    const { camera } = this.sun.shadow;
    const texel = (2 * reach) / SHADOW_TEXELS;
    camera.position.copy(TO_SUN);
    camera.lookAt(0, 0, 0);
    const centre = target.clone().applyQuaternion(camera.quaternion.clone().invert());
    centre.divideScalar(texel).round().multiplyScalar(texel).applyQuaternion(camera.quaternion);
    this.sun.target.position.copy(centre);
    this.sun.position.copy(centre).addScaledVector(TO_SUN, 2 * reach);
    Object.assign(camera, { left: -reach, right: reach, top: reach, bottom: -reach, near: 0, far: 4 * reach });
    camera.updateProjectionMatrix();
    this.sun.shadow.normalBias = 2 * texel;
  }
}
