/** The WebSocket to a server: it logs in, carries packets, and takes its player up again after a drop. */
import type { Conditions, End, Options } from "./types.js";

const CONNECT_MS = 10000;
const RETRY_MS = 250;
const SILENCE_MS = 3000; // after which an open socket counts as dropped; a server sends many packets a second
const MAX_BUFFERED = 16384; // bytes; past this the socket is stalled, and newer packets would only queue behind old ones

type Notice = { type: "welcome"; player: number; resume: string; grace: number } | ({ type: "close" } & End);

export interface LinkListener {
  packet(bytes: Uint8Array): void;
  /** The server has handed the player to another, which the link is connecting to. */
  moved(): void;
  ended(end: End): void;
}

export class Link {
  /** 0 until the server has let it in. */
  player = 0;
  isOpen = false;

  private socket: WebSocket | undefined;
  private login: { name?: string; ticket?: string };
  private graceMs = 0;
  private deadline = performance.now() + CONNECT_MS;
  private heardAt = 0;
  private hasEnded = false;
  private moves = 0; // A delayed packet of one server must not reach the next.

  constructor(
    private url: string,
    private readonly options: Options,
    private readonly conditions: Conditions,
    private readonly listener: LinkListener,
  ) {
    this.login = options.ticket ? { ticket: options.ticket.trim() } : { name: options.name };
    this.dial();
  }

  send(packet: Uint8Array<ArrayBuffer>): void {
    this.impair(() => {
      if (this.isOpen && this.socket && this.socket.bufferedAmount < MAX_BUFFERED) this.socket.send(packet);
    });
  }

  /** Call it a few times a second. `pausedMs` is how long the page was not run, and so could hear nothing. */
  checkTime(pausedMs: number): void {
    const now = performance.now();
    this.heardAt = Math.min(this.heardAt + pausedMs, now);
    this.deadline += pausedMs;
    if (this.isOpen && now - this.heardAt > SILENCE_MS) this.drop();
    else if (!this.isOpen && now > this.deadline) this.giveUp();
  }

  close(): void {
    this.hasEnded = true;
    this.hangUp(1000);
  }

  private dial(): void {
    if (this.hasEnded) return;
    const Socket = (this.options.WebSocket ?? globalThis.WebSocket) as typeof WebSocket | undefined;
    if (!Socket) throw new Error("there is no WebSocket here; pass one as the option WebSocket");
    const socket = (this.socket = new Socket(this.url));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => socket.send(JSON.stringify({ ...this.login, format: "binary" }));
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => this.receive(data);
    socket.onclose = () => this.drop();
    socket.onerror = () => undefined; // a close follows
  }

  private receive(data: string | ArrayBuffer): void {
    this.heardAt = performance.now();
    if (typeof data !== "string") {
      this.impair(() => this.listener.packet(new Uint8Array(data)));
      return;
    }
    let notice: Notice;
    try {
      notice = JSON.parse(data) as Notice;
    } catch {
      this.end({ reason: "protocol", detail: "this is no gait server" });
      return;
    }
    if (notice.type === "close" && notice.reason === "moved") {
      this.move(notice.detail);
      return;
    }
    if (notice.type === "close") {
      this.end({ reason: notice.reason, detail: notice.detail });
      return;
    }
    this.player = notice.player;
    this.login = { ticket: notice.resume };
    this.graceMs = 1000 * notice.grace;
    this.isOpen = true;
  }

  /** `directions` is the next server's address, a space, and a ticket for it. */
  private move(directions: string): void {
    const [address = "", ticket] = directions.split(" ");
    this.hangUp(1000);
    this.url = `${new URL(this.url).protocol}//${address}`;
    this.login = { ticket };
    this.deadline = performance.now() + CONNECT_MS;
    // The old server's last packets may still be held back by `conditions`.
    const { lag, jitter } = this.conditions;
    setTimeout(
      () => {
        if (this.hasEnded) return;
        this.moves++;
        this.listener.moved();
        this.dial();
      },
      500 * (lag + jitter),
    );
  }

  private impair(deliver: () => void): void {
    const moves = this.moves;
    const { lag, jitter, loss } = this.conditions;
    if (Math.random() < loss) return;
    const delay = lag / 2 + jitter * (Math.random() - 0.5);
    if (delay > 0) setTimeout(() => moves === this.moves && deliver(), 1000 * delay);
    else deliver();
  }

  private hangUp(code: number): void {
    if (this.socket) Object.assign(this.socket, { onopen: null, onmessage: null, onclose: null }).close(code);
    this.socket = undefined;
    this.isOpen = false;
  }

  private drop(): void {
    if (this.isOpen) this.deadline = performance.now() + this.graceMs;
    this.hangUp(4000); // with 1000 the server would take it that the player has quit
    if (this.player) setTimeout(() => this.dial(), RETRY_MS);
    else this.giveUp();
  }

  private giveUp(): void {
    if (this.player) this.end({ reason: "timeout", detail: "the connection to the server was lost" });
    else this.end({ reason: "unreachable", detail: "the server does not answer" });
  }

  private end(end: End): void {
    if (this.hasEnded) return;
    this.close();
    this.listener.ended(end);
  }
}
