import { forgetToken, hasToken } from "./link";
import { type Frame, type Packet, readMessage, type Shape } from "./messages";
import type { Greeting, News } from "./methods";
import { DISCONNECTED, NOT_ADMITTED, Refusal, Rpc } from "./rpc";

const RETRY_MS = 700;
const PING_MS = 500;
const PINGS_TO_STALL = 4; // counted and not timed, since a page that was itself held up has not been listening
const FRAMES_A_RECEIPT = 3; // each wakes the server, which sends up to eight ahead

interface Events extends News {
  opened: Greeting;
  /** With the reason, if the server gave one. */
  lost: string | undefined;
  /** With whether a token was given, and was wrong. */
  locked: boolean;
  /** Whether it has stopped answering, though the connection stands. */
  stalled: boolean;
  frame: Frame;
  shape: Shape;
  packet: Packet;
  /** To a slow request. */
  answer: undefined;
}

/** The running server. It reconnects until a token is wanted, and then waits for `open`. */
export class Server {
  /** For frames, news, and whatever is answered at once. */
  readonly quick = new Rpc({
    news: (method, params) => this.emit(method as keyof News, params as News[keyof News]),
    binary: (bytes) => this.receive(bytes),
    closed: () => this.lose(),
  });
  /** For what takes a while, so that input never waits behind it. */
  readonly slow = new Rpc({ binary: (bytes) => this.receive(bytes), answered: () => this.emit("answer", undefined) });
  connected = false;

  private readonly listeners = new Map<keyof Events, ((event: never) => void)[]>();
  private unseen = 0;
  private missedPings = 0;

  constructor() {
    setInterval(() => this.ping(), PING_MS);
  }

  /** Returns a function that takes the listener off. */
  on<E extends keyof Events>(name: E, listener: (event: Events[E]) => void): () => void {
    this.listeners.set(name, [...(this.listeners.get(name) ?? []), listener]);
    return () => void this.listeners.set(name, this.listeners.get(name)?.filter((other) => other !== listener) ?? []);
  }

  open(): void {
    this.quick.call("view.open", {}).then(
      (greeting) => {
        this.connected = true;
        this.unseen = 0;
        this.quick.notify("watch", { topic: "log" });
        this.emit("opened", greeting);
      },
      (why: unknown) => this.fail(why),
    );
  }

  /** Call it when a picture has been drawn. The server sends only a few frames ahead, so a slow tab gets fewer. */
  acknowledge(): void {
    if (!this.connected || this.unseen < FRAMES_A_RECEIPT) return;
    this.quick.notify("view.seen", { frames: this.unseen });
    this.unseen = 0;
  }

  private ping(): void {
    if (!this.connected) return;
    if (this.missedPings === PINGS_TO_STALL) this.emit("stalled", true);
    if (this.missedPings++ > 0) return;
    const settle = (): void => {
      if (this.missedPings > PINGS_TO_STALL && this.connected) this.emit("stalled", false);
      this.missedPings = 0;
    };
    this.quick.call("view.ping", {}).then(settle, settle);
  }

  private fail(why: unknown): void {
    this.quick.close();
    if (why instanceof Refusal && why.code === NOT_ADMITTED) {
      this.emit("locked", hasToken());
      forgetToken();
    } else {
      this.retry(why instanceof Refusal && why.code !== DISCONNECTED ? why.message : undefined);
    }
  }

  private lose(): void {
    if (!this.connected) return;
    this.connected = false;
    this.slow.close();
    this.retry(undefined);
  }

  private retry(why: string | undefined): void {
    this.emit("lost", why);
    setTimeout(() => this.open(), RETRY_MS);
  }

  private receive(bytes: ArrayBuffer): void {
    const message = readMessage(bytes);
    if (message.type === "frame") this.unseen++;
    this.emit(message.type, message);
  }

  private emit<E extends keyof Events>(name: E, event: Events[E]): void {
    for (const listener of this.listeners.get(name) ?? []) listener(event as never);
  }
}
