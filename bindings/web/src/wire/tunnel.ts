import type { Server } from "./server";

function toBase64Url(bytes: Uint8Array): string {
  return btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

/**
 * What the predicting client takes for its WebSocket. Its packets go over the page's own connection, so it needs no
 * port or login of its own. Once `ended` is aborted, it carries nothing more.
 */
export class Tunnel {
  readonly bufferedAmount = 0;
  onopen: (() => void) | null = null;
  onmessage: ((event: { data: string | ArrayBuffer }) => void) | null = null;

  private stopListening: (() => void) | undefined;

  constructor(
    private readonly server: Server,
    private readonly ended: AbortSignal,
  ) {
    queueMicrotask(() => this.onopen?.());
  }

  send(data: string | Uint8Array): void {
    if (typeof data === "string") this.logIn(JSON.parse(data) as { ticket?: string });
    else if (!this.ended.aborted) this.server.quick.notify("view.packet", { bytes: toBase64Url(data) });
  }

  close(): void {
    this.stopListening?.();
  }

  /** A client that has a ticket wants to resume after a silence. It is refused, and the page makes a new one. */
  private logIn({ ticket }: { ticket?: string }): void {
    const answer = (notice: object): void => this.onmessage?.({ data: JSON.stringify(notice) });
    const refuse = (): void => answer({ type: "close", reason: "quit", detail: "" });
    if (ticket || this.ended.aborted) {
      refuse();
      return;
    }
    this.server.quick.call("view.predict", {}).then(() => {
      if (this.ended.aborted || !this.onmessage) {
        refuse();
        return;
      }
      this.stopListening = this.server.on("packet", ({ bytes }) => this.onmessage?.({ data: bytes }));
      answer({ type: "welcome", player: 1, resume: "none", grace: 1 });
    }, refuse);
  }
}
