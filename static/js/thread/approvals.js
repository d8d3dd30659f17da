// One gesture decides one tool call.
import { delegate } from "../lib/events.js";

let beganOnDecision = false;

// The last decision removes the cards, and the second half of a double click would hit what takes their place.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail <= 1) beganOnDecision = event.target.matches(".approval button");
    else if (beganOnDecision) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  },
  { capture: true },
);

// To a card and not to its button, or a held Enter would approve them all.
delegate("click", ".approval button", (button) => {
  const article = button.closest("article");
  const cards = [...article.querySelectorAll(".approval:not(.approval--decided)")];
  const next = cards.find((card) => !card.contains(button));
  (next ?? article).focus({ preventScroll: true });
});
