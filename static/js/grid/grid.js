// An experiment's page. It is fetched before the first grid is shown.
import { showNotice } from "../composer/notice.js";
import { announce, on } from "../lib/events.js";
import { loadStyles } from "../lib/styles.js";
import { visit } from "../place/navigation.js";
import { place } from "../place/place.js";
import "./clamping.js";
import "./growing.js";
import "./keys.js";
import "./position.js";
import "./speaking.js";

const message = document.getElementById("message");

function labelMessage() {
  const label = document.getElementById("grid-send")?.dataset.placeholder ?? "Message";
  Object.assign(message, { placeholder: label, ariaLabel: label });
}

labelMessage();
on("place:changed", labelMessage);
on("htmx:after:settle", ({ task }) => {
  if (task.target.id === "grid-send") labelMessage();
  if (task.target.id === "grid-bar") announce("conversation:changed");
});

// Reveal takes the place of Judge blind, and must not get the second half of a double click.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("#grid-blind")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// Go on with this is also offered in a dialog.
on("place:moving", () => place().grid && document.getElementById("dialog").close());

on("grid:deleted", async () => {
  await visit(place().base, { replace: true, draftMoves: "words" });
  showNotice("The experiment has been deleted. Its replies are still here, as branches.");
});

await loadStyles("grid");
