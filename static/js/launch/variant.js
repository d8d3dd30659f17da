// The dialog that adds a variant, as a copy of a column.
import { restoreDraft, unfold } from "../composer/drafts.js";
import { ensureOption } from "../composer/model-options.js";
import { fillSetup, setupIn } from "../composer/setup-fields.js";
import { loadStyles } from "../lib/styles.js";
import { keepEstimate } from "./estimate.js";
import { describeFolded } from "./folded.js";
import "./keys.js";

export async function start(form) {
  await Promise.all(["launch", "setup-fields"].map(loadStyles));
  const holder = form.querySelector("[data-setup-fields]");
  let copied = setupIn(holder);
  restoreDraft(form);
  describeFolded(holder);
  form.addEventListener("input", () => describeFolded(holder));
  form.addEventListener("invalid", ({ target }) => unfold(target), { capture: true });
  keepEstimate(form)();

  // What has been altered stays, so that choosing another column loses no typing.
  form.querySelector("#variant-like")?.addEventListener("change", ({ target }) => {
    const { model, values } = target.selectedOptions[0].dataset;
    const altered = Object.entries(setupIn(holder)).filter(([name, now]) => `${now}` !== `${copied[name]}`);
    ensureOption(form.elements.model, model);
    form.elements.model.value = model;
    fillSetup(holder, JSON.parse(values));
    copied = setupIn(holder);
    fillSetup(holder, Object.fromEntries(altered));
  });
}
