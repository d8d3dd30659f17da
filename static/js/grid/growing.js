// Applies a grid's patches. For each of them htmx would search the whole page, and announce several events.
import { on } from "../lib/events.js";
import { patch } from "../thread/swaps.js";

const parsed = document.createElement("template");

// thread/socket.js has already cancelled a frame that is meant for another place.
on("htmx:ws:before:message:incoming", ({ cancelled, message }) => {
  const { patches } = JSON.parse(message.data);
  if (cancelled || !patches) return;
  // Only in a template does a table's row parse without its table.
  parsed.innerHTML = patches.replace(/<(\/?)hx-partial\b/g, "<$1template");
  for (const partial of parsed.content.children) {
    const [, at, keep] = partial.getAttribute("hx-swap").match(/at:(\S*) keep:(\d+)/);
    const target = document.getElementById(partial.getAttribute("hx-target").slice(1));
    patch(target, partial.content, { at, keep: Number(keep) });
  }
});
