import { type Client, connect, Refused } from "gait-client";
import type { World } from "../model/world";
import { toast } from "../ui/notices";
import type { Server } from "../wire/server";
import { Tunnel } from "../wire/tunnel";

/** The client that a game would use, for as long as one hold on a pawn lasts. */
export class Prediction {
  client: Client | undefined;
  /** Whether it has failed or been closed, so that another is needed. */
  hasEnded = false;

  private readonly ending = new AbortController();

  constructor(
    private readonly world: World,
    server: Server,
  ) {
    const WebSocket = Tunnel.bind(null, server, this.ending.signal);
    connect(location.host, { WebSocket, wasm: new URL("gait.wasm", location.href) }).then(
      (client) => {
        this.client = client;
        void client.closed.then(() => this.close());
        if (this.hasEnded) void client.close();
      },
      // Most refusals pass. A page of another release, or a browser that cannot run the client, will do no better later.
      (why: unknown) => {
        if (!(why instanceof Refused)) console.warn("The pawn is not predicted:", why);
        else if (why.reason !== "rules") this.close();
        else toast("The server is another release of gait, so the pawn lags. Reload the page.", "warn");
      },
    );
  }

  /** The client, while it predicts the chosen pawn. A paused world is shown and steered just as the server has it. */
  get active(): Client | undefined {
    const { client, world } = this;
    const isReady = !this.hasEnded && client?.state === "playing" && client.pawn?.id === world.chosen.id;
    return isReady && !world.clock.paused ? client : undefined;
  }

  close(): void {
    this.hasEnded = true;
    this.ending.abort();
    void this.client?.close();
  }
}
