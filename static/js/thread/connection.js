// Shows that the connection is lost, whether the socket closed or only fell silent.
import { on } from "../lib/events.js";

// The server sends a frame every three seconds.
const SILENCE_MS = 20_000;

const offline = document.getElementById("offline");

let watchdog;

export function isOffline() {
  return !offline.hidden;
}

// After a sleep or a change of network, `close()` would wait for an answer. On this event htmx reconnects.
function expectMore({ connection }) {
  const giveUp = () => connection.socket.dispatchEvent(new CloseEvent("close", { code: 1006 }));
  clearTimeout(watchdog);
  watchdog = setTimeout(giveUp, SILENCE_MS);
}

on("htmx:ws:before:connection", expectMore);
on("htmx:ws:before:message:incoming", expectMore);
on("htmx:ws:after:connection", (detail) => {
  offline.hidden = true;
  expectMore(detail);
});
on("htmx:ws:close", () => {
  offline.hidden = false;
});
