// Keeps the calls and the cost beside a dialog's button true to its fields.
import { on } from "../lib/events.js";
import { request } from "../lib/http.js";

const PAUSE_MS = 250;

// Set while the estimate that is shown has failed for want of the server.
let askAgain = null;
on("server:reached", () => askAgain?.());

// Gives the function to call after a change that no field announces.
export function keepEstimate(form) {
  const shown = form.querySelector("[data-estimate]");
  const button = form.querySelector(".button--go");
  let timer;
  let latest;

  async function ask() {
    if (!form.isConnected) return;
    const body = new URLSearchParams(new FormData(form));
    body.delete("csrfmiddlewaretoken");
    const mine = request(shown.dataset.estimate, { method: "POST", body });
    latest = mine;
    const [outcome] = await Promise.allSettled([mine]);
    if (latest !== mine) return;
    if (outcome.reason) shown.textContent = outcome.reason.message;
    // The same figures must not be read out again after each word.
    else if (outcome.value !== shown.said) shown.innerHTML = outcome.value;
    if (outcome.reason && !(outcome.reason.cause < 500)) askAgain = update;
    shown.said = outcome.value;
    shown.ariaBusy = null;
    button.disabled = Boolean(shown.querySelector("[data-refused]"));
  }

  function update(pause = 0) {
    clearTimeout(timer);
    latest = null;
    askAgain = null;
    shown.ariaBusy = "true";
    button.disabled = false;
    timer = setTimeout(ask, pause);
  }

  form.addEventListener("input", ({ inputType }) => update(inputType ? PAUSE_MS : 0));
  return update;
}
