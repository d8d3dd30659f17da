// The one dialog. It opens when htmx puts something in it.
import { discardDraft, isTouched, restoreDraft } from "../composer/drafts.js";
import { showProblem } from "../composer/notice.js";
import { delegate, on } from "./events.js";
import { request } from "./http.js";

const FIRST_STEP = "select, button:not([data-cancel])";

const dialog = document.getElementById("dialog");

export async function openDialog(url, loading = request(url)) {
  const text = await loading;
  await htmx.swap({ text, sourceElement: document.body, target: dialog, swap: "innerHTML" });
  await show();
}

async function show() {
  const format = dialog.querySelector("#format");
  if (format) (await import("../results/download.js")).chooseFormat(format.form);
  const own = dialog.querySelector("[data-script]");
  if (own) await (await import(`../${own.dataset.script}.js`)).start(own);
  const form = dialog.querySelector("form[data-draft]");
  if (form) restoreDraft(form);
  if (form?.matches("[data-stays], [data-keeps-only-words]"))
    form.querySelector("[data-unsaved]").hidden = !isTouched(form);
  // After the draft: a dialog that is open already can be filled in while this loads.
  if (dialog.querySelector("[data-setup-fields]")) await import("../composer/setup-fields.js");
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input[name=title], input[name=name]")?.select();
}

// `openDialog` shows its own, and a dialog's script must start only once.
on("htmx:after:swap", ({ ctx }) => ctx.target === dialog && ctx.sourceElement !== document.body && show());

delegate("submit", "form[data-next-dialog]", async (form, event) => {
  event.preventDefault();
  const focusedId = document.activeElement.id;
  try {
    await openDialog(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`);
    (document.getElementById(focusedId) ?? dialog.querySelector(FIRST_STEP))?.focus();
  } catch (error) {
    showProblem(form, error.message);
  }
});

// For place/erased.js, which may hear of the erasure before the form has its answer.
delegate("submit", "form[data-erases]", ({ dataset }) => Object.assign(dataset, { erases: "asked" }));

delegate("change", ".difference select", ({ form }) => form.requestSubmit());

delegate("click", "#dialog [data-cancel]", ({ form }) => {
  discardDraft(form?.dataset.draft);
  dialog.close();
});

on("place:leaving", () => dialog.close());
on("command:accepted", ({ form }) => dialog.contains(form) && dialog.close());
